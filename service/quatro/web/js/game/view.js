// The game's screen: the stage, and what stands under and beside it at each stage of the game.

import { playableSeats } from "../saved/seats.js";
import { Scene } from "../table/scene.js";
import { legend } from "../table/rules.js";
import { playBeat, Stage } from "../table/stage.js";
import { flyAway } from "../table/tile.js";
import { fill, h, refill } from "../ui/dom.js";
import { notify } from "../ui/notice.js";
import { aside, panel } from "../ui/parts.js";
import { nameAt, tellResult } from "../words/story.js";
import { gameTerms } from "../words/terms.js";
import { t } from "../words/words.js";
import { runClock } from "./clock.js";
import { Ending } from "./ending.js";
import { followOn, noteEnding } from "./interval.js";
import { listenToKeys } from "./keys.js";
import { Log } from "./log.js";
import { Playback } from "./playback.js";
import { progress, sideButtons, underTheBoard } from "./playing.js";
import { Rounds } from "./rounds.js";
import { awaitedSeat, cover } from "./sharing.js";
import { Turn } from "./turn.js";
import { waitingRoom, waitingStatus } from "./waiting.js";

export class GameView {
  #shownStatus = "";
  #log = new Log();
  #progress = aside();
  #buttons = h("div", { class: "row" });

  /**
   * @param {Api.Game} game The newest that is known. The scene may be some beats behind it.
   * @param {string | undefined} token
   * @param {AbortSignal} signal
   */
  constructor(game, token, signal) {
    this.game = game;
    this.token = token;
    this.signal = signal;
    this.scene = new Scene(game);
    this.stage = new Stage({ onColumn: (column) => this.turn.chooseColumn(column) });
    /** @type {Playback} */
    this.playback = new Playback(this);
    /** @type {Rounds} */
    this.rounds = new Rounds(this);
    /** @type {Turn} */
    this.turn = new Turn(this);
    /** @type {Ending} */
    this.ending = new Ending(this);
    this.element = this.stage.element;
    fill(
      this.stage.side,
      h("div", { class: "about" }, this.#progress, aside(gameTerms(game)), this.#buttons),
      followOn(this),
      this.rounds.lastPanel,
      this.#log.element,
      panel(t("rules.actions"), legend()),
    );
    runClock(this.stage.clock, () => this.game.deadline, signal);
    listenToKeys(this, signal);
  }

  /** @param {Api.Game} game */
  expect(game) {
    this.game = this.scene.setting = game;
    this.scene.isShared = playableSeats(game).length > 1;
    this.turn.end();
    document.title = game.legal_moves.length ? `● ${t("game.your_turn")} · Quatro` : "Quatro";
  }

  /** @type {(beat: Api.Event[], how: {moving: boolean, isNews: boolean}) => void} */
  show(beat, { moving, isNews }) {
    const { scene, stage } = this;
    if (moving) this.#showTaking(beat);
    this.rounds.close();
    this.#log.add(beat, playBeat(scene, beat), scene.player);
    if (beat[0].type === "round_started" && isNews) this.rounds.announce();
    if (!moving) return;
    this.#draw(true);
    stage.say(this.#status());
  }

  catchUp() {
    const { game, stage, scene } = this;
    const before = this.#shownStatus;
    this.#shownStatus = game.status;
    stage.element.dataset.status = game.round === null ? "waiting" : game.status;
    const awaited = awaitedSeat(game);
    this.#drawControls(awaited);
    this.#draw(false);
    this.rounds.showLast();
    if (awaited !== null) stage.say(t("game.pass_to", { name: nameAt(scene, awaited) }));
    else if (game.legal_moves.length) this.turn.begin(game);
    else stage.say(this.#status());
    if (game.result) this.rounds.close();
    if (before && before !== game.status) this.#bringIntoSight();
    if (game.result && before !== game.status) noteEnding(this);
  }

  // The new round's moves wait behind the last one's summary, but the game does not.
  sayRoundBegun() {
    const key = this.game.legal_moves.length ? "round.begun.yours" : "round.begun";
    this.stage.say(t(key, { round: this.scene.round }));
  }

  // On a phone, the start or the end may find the page scrolled down to a form or to Resign.
  #bringIntoSight() {
    scrollTo(0, 0);
    if (!this.game.result) return;
    notify("");
    // Not a button, which one more Enter would press.
    this.stage.status.focus({ preventScroll: true });
  }

  showNews() {
    const { lines, least } = this.#log.news;
    this.stage.caption(lines, least);
  }

  /** @param {boolean} moving */
  #draw(moving) {
    this.stage.draw(this.scene, moving);
    fill(this.#progress, progress(this.game, this.scene.round));
    this.turn.drawHand();
    this.showNews();
  }

  /** @param {number | null} awaited */
  #drawControls(awaited) {
    const { game, stage, scene } = this;
    const state = [game.status, game.seats.map(({ name, out }) => [name, out])];
    // Someone else's arrival must not wipe what is being typed in the waiting room.
    const key = game.status === "waiting" ? game.you : [state, awaited];
    refill(stage.below, key, () => {
      if (game.status === "waiting") return waitingRoom(game, this.token, this.signal);
      if (game.result) return this.ending.element;
      if (awaited !== null) return cover(game.id, awaited, nameAt(scene, awaited));
      return underTheBoard(this);
    });
    if (game.result) this.ending.draw();
    refill(this.#buttons, [state, awaited], () => sideButtons(this, awaited === null));
  }

  #status() {
    const { scene, game } = this;
    if (scene.result) return tellResult(scene);
    if (scene.round === null) return waitingStatus(game);
    if (scene.turn === null) return t("game.round_over", { round: scene.round });
    if (scene.turn === scene.reader) return t("game.your_turn");
    return t(scene.isShared ? "game.turn_of" : "game.theirs", { name: nameAt(scene, scene.turn) });
  }

  /** @param {Api.Event[]} beat */
  #showTaking(beat) {
    const taken = beat.find((event) => event.type === "taken");
    if (!taken) return;
    const own = (taken.tiles ?? []).map(({ code }) => `.hand [data-code="${code}"]`).join();
    const found = this.element.querySelectorAll(own || `[data-seat="${taken.seat}"] .back`);
    [...found].slice(-taken.count).forEach(flyAway);
  }
}
