/**
 * @file This module gives a `<quatro-game>` what only this site knows: the waiting room, the
 * rematch, a shared device, tournaments, and the tab's title.
 */

import { QuatroGame } from "../../sdk/src/element/index.js";
import { handleKey } from "../../sdk/src/game/keys.js";
import { h, setChildren, setChildrenIfChanged } from "../../sdk/src/ui/dom.js";
import { nameOfSeat } from "../../sdk/src/words/story.js";
import { connection } from "../api.js";
import { fetchDisplayNames } from "../players/display-names.js";
import { playableSeats, savedSeats, tokenForSeat } from "../saved/seats.js";
import { readSaved, writeSaved } from "../saved/storage.js";
import { links } from "../ui/links.js";
import { message } from "../ui/message.js";
import { linkButton } from "../ui/parts.js";
import { t, words } from "../words/words.js";
import { startEndingTimer, trackTournamentGame } from "./between-games.js";
import { GameOverPanel } from "./ending.js";
import { Rematch } from "./rematch.js";
import { handoverTray, seatAwaitingDevice } from "./shared-device.js";
import { challengeStatus, waitingRoom } from "./waiting.js";

/**
 * @import { Site } from "../../sdk/src/game/site.js"
 * @import { GameView } from "../../sdk/src/game/view.js"
 */

/**
 * A GameSite is the part of the game's screen that stands around the element and in its slots.
 * @implements {Site}
 */
export class GameSite {
  connection = connection;
  words = words;
  message = message;
  heading = /** @type {const} */ ("h1");
  playerLink = links.player;
  isNewcomer = !readSaved("played") && !savedSeats().some(({ over }) => over);
  sound = {
    get isOn() {
      return readSaved("sound") !== false;
    },
    set isOn(value) {
      writeSaved("sound", value);
    },
  };
  seatAwaitingDevice = seatAwaitingDevice;
  #below = h("div", { class: "under-board" });
  #actions = h("span", { slot: "actions" });
  #side = h("div", { slot: "side", hidden: true });
  /** These go in the element as its children. */
  slotted = [this.#below, this.#actions, this.#side];
  /** @type {GameView | undefined} */
  #view;
  #shownStatus = "";
  /**
   * Who declined this game, if it is a rematch that never began.
   * @type {string | undefined}
   */
  #declineText;
  #token;
  #signal;
  #gameOverPanel;

  /**
   * @param {string | undefined} token
   * @param {AbortSignal} signal
   */
  constructor(token, signal) {
    this.#token = token;
    this.#signal = signal;
    this.#gameOverPanel = new GameOverPanel(token, signal);
    addEventListener("keydown", (event) => this.#onKey(event), { signal });
  }

  /** @param {Api.Game} game */
  isShared(game) {
    return playableSeats(game).length > 1;
  }

  /** @param {Api.Game} game */
  statusBeforeStart(game) {
    return game.result ? this.#declineText : challengeStatus(game);
  }

  /** Return true if the focus is on nothing in particular, as it is when a screen opens. */
  offersFocus() {
    return Boolean(document.activeElement?.matches("body, main"));
  }

  /**
   * Act on news of the game at once, though the table may take a while to show it.
   * @param {Api.Update} update
   */
  onUpdate(update) {
    const { id, legal_moves, result, round, you, rematch_of } = update.game;
    document.title = legal_moves.length ? `● ${t("game.your_turn")} · Quatro` : "Quatro";
    if (!result) return;
    this.#gameOverPanel.onUpdate(update);
    if (round !== null && you !== null) writeSaved("played", true);
    // If that fails, the status still says that the rematch was declined or called off.
    if (round === null && rematch_of) this.#findDecliner(id, rematch_of).catch(() => null);
  }

  /**
   * Say in the status who declines this rematch. Only the last game is told, a moment later.
   * @type {(id: string, lastId: string) => Promise<void>}
   */
  #findDecliner(id, lastId) {
    const [token, signal] = [tokenForSeat(lastId, null), this.#signal];
    const rematch = new Rematch(token, signal);
    /** @param {Api.Update} update */
    const onUpdate = ({ events, game }) => {
      rematch.noteEvents(events);
      this.#declineText = rematch.describeDecline(game, id);
      if (this.#declineText) this.#view?.drawLatestGame();
    };
    return connection.feed.follow({ id: lastId, token, signal, onUpdate });
  }

  /** @type {(view: GameView, awaitedSeat: number | null) => void} */
  onDraw(view, awaitedSeat) {
    const { game } = view;
    if (view !== this.#view) this.#onNewView(view);
    this.#drawBelow(view, awaitedSeat);
    const tournament = game.result ? null : game.tournament;
    setChildrenIfChanged(
      this.#actions,
      tournament,
      () => tournament && linkButton(t("game.to_tournament"), links.tournament(tournament)),
    );
    if (game.status === this.#shownStatus) return;
    if (game.result) startEndingTimer(view);
    // On a phone, the start or the end may find the page scrolled down to a form or to Resign.
    if (this.#shownStatus) scrollTo(0, 0);
    this.#shownStatus = game.status;
  }

  /** @param {GameView} view */
  async #onNewView(view) {
    this.#view = view;
    const lastGame = trackTournamentGame(view);
    setChildren(this.#side, lastGame);
    this.#side.hidden = !lastGame;
    if (!view.game.invited.length) return;
    await fetchDisplayNames(view.game.invited, view.signal);
    if (view.game.status === "waiting") view.drawLatestGame();
  }

  /** @type {(view: GameView, awaitedSeat: number | null) => void} */
  #drawBelow({ game, table }, awaitedSeat) {
    const slot = game.result ? "ending" : game.status === "waiting" ? "waiting" : "handover";
    this.#below.slot = slot;
    // Someone else's arrival must not wipe what is being typed in the waiting room.
    setChildrenIfChanged(this.#below, [slot, game.you, awaitedSeat], () => {
      if (slot === "waiting") return waitingRoom(game, this.#token, this.#signal);
      if (slot === "ending") return this.#gameOverPanel.element;
      if (awaitedSeat === null) return null;
      return handoverTray(game.id, awaitedSeat, nameOfSeat(table, awaitedSeat));
    });
  }

  /**
   * Pass the game a key that was pressed outside it, since here the game is the whole screen.
   * @param {KeyboardEvent} event
   */
  #onKey(event) {
    if (this.#view && !(event.target instanceof QuatroGame)) handleKey(this.#view, event);
  }
}
