/** @file This module puts together a live game's screen. */

import { playableSeats } from "../saved/seats.js";
import { actionTileLegend } from "../table/rules.js";
import { TableState } from "../table/state.js";
import { animateFlyingAway } from "../table/tile.js";
import { applyAndDescribe, TableView } from "../table/view.js";
import { h, setChildren, setChildrenIfChanged } from "../ui/dom.js";
import { showWarning } from "../ui/message.js";
import { panel, softText } from "../ui/parts.js";
import { describeGameOptions } from "../words/options.js";
import { describeResult, nameOfSeat } from "../words/story.js";
import { t } from "../words/words.js";
import { startEndingTimer, trackTournamentGame } from "./between-games.js";
import { runClock } from "./clock.js";
import { describeProgress, sideButtons, trayUnderBoard } from "./controls.js";
import { GameOverPanel } from "./ending.js";
import { listenToKeys } from "./keys.js";
import { GameLog } from "./log.js";
import { MovePicker } from "./move-picker.js";
import { Playback } from "./playback.js";
import { RoundSummary } from "./round-summary.js";
import { handoverTray, seatAwaitingDevice } from "./shared-device.js";
import { waitingRoom, waitingStatus } from "./waiting.js";

/**
 * A GameView draws a live game: the table, and what stands under and beside it before, during and
 * after play.
 */
export class GameView {
  #shownStatus = "";
  #log = new GameLog();
  #progress = softText();
  #buttons = h("div", { class: "row" });

  /**
   * @param {Api.Game} game The newest game that is known. The table may be some moves behind it.
   * @param {string | undefined} token
   * @param {AbortSignal} signal
   */
  constructor(game, token, signal) {
    this.game = game;
    this.token = token;
    this.signal = signal;
    this.table = new TableState(game);
    this.tableView = new TableView({ onColumn: (column) => this.movePicker.chooseColumn(column) });
    /** @type {Playback} */
    this.playback = new Playback(this);
    /** @type {RoundSummary} */
    this.roundSummary = new RoundSummary(this);
    /** @type {MovePicker} */
    this.movePicker = new MovePicker(this);
    /** @type {GameOverPanel} */
    this.gameOverPanel = new GameOverPanel(this);
    this.element = this.tableView.element;
    setChildren(
      this.tableView.side,
      h(
        "div",
        { class: "about" },
        this.#progress,
        softText(describeGameOptions(game)),
        this.#buttons,
      ),
      trackTournamentGame(this),
      this.roundSummary.sidePanel,
      this.#log.element,
      panel(t("rules.actions"), actionTileLegend()),
    );
    runClock(this.tableView.clock, () => this.game.deadline, signal);
    listenToKeys(this, signal);
  }

  /**
   * Take note of the newest game, whose events are still to be shown, and stop prompting for a
   * move.
   * @param {Api.Game} game
   */
  setLatestGame(game) {
    this.game = this.table.game = game;
    this.table.isShared = playableSeats(game).length > 1;
    this.movePicker.end();
    document.title = game.legal_moves.length ? `● ${t("game.your_turn")} · Quatro` : "Quatro";
  }

  /**
   * Apply a group of events to the table and the log, and draw it if it is to be animated.
   *
   * `isLive` is false for the events that had happened before the screen opened.
   * @type {(group: Api.Event[], how: {animate: boolean, isLive: boolean}) => void}
   */
  showEventGroup(group, { animate, isLive }) {
    const { table, tableView } = this;
    if (animate) this.#animateTakenTiles(group);
    this.roundSummary.close();
    this.#log.add(group, applyAndDescribe(table, group), table.activeOwnSeat);
    if (group[0].type === "round_started" && isLive) this.roundSummary.open();
    if (!animate) return;
    this.#draw(true);
    tableView.setStatus(this.#statusText());
  }

  /**
   * Draw the whole screen once every event has been shown, and prompt for a move if one is owed.
   */
  drawLatestGame() {
    const { game, tableView, table } = this;
    const previousStatus = this.#shownStatus;
    this.#shownStatus = game.status;
    tableView.element.dataset.status = game.round === null ? "waiting" : game.status;
    const awaitedSeat = seatAwaitingDevice(game);
    this.#drawControls(awaitedSeat);
    this.#draw(false);
    this.roundSummary.drawSidePanel();
    if (awaitedSeat !== null) {
      tableView.setStatus(t("game.pass_to", { name: nameOfSeat(table, awaitedSeat) }));
    } else if (game.legal_moves.length) this.movePicker.begin(game);
    else tableView.setStatus(this.#statusText());
    if (game.result) this.roundSummary.close();
    if (previousStatus && previousStatus !== game.status) this.#scrollToBoard();
    if (game.result && previousStatus !== game.status) startEndingTimer(this);
  }

  /**
   * Say in the status line that the next round has begun.
   *
   * Its moves wait behind the last round's summary, but the game itself does not wait.
   */
  sayRoundBegun() {
    const key = this.game.legal_moves.length ? "round.begun.yours" : "round.begun";
    this.tableView.setStatus(t(key, { round: this.table.round }));
  }

  /**
   * Scroll to the top, and move the focus to the result if the game is over.
   *
   * On a phone, the start or the end may find the page scrolled down to a form or to Resign.
   */
  #scrollToBoard() {
    scrollTo(0, 0);
    if (!this.game.result) return;
    showWarning("");
    // The focus does not go to a button, which one more Enter would press.
    this.tableView.status.focus({ preventScroll: true });
  }

  /** Show the log's latest lines above the board. */
  showRecentMoves() {
    const { lines, minLines } = this.#log.recent;
    this.tableView.setCaption(lines, minLines);
  }

  /** @param {boolean} animate */
  #draw(animate) {
    this.tableView.draw(this.table, animate);
    setChildren(this.#progress, describeProgress(this.game, this.table.round));
    this.movePicker.drawHand();
    this.showRecentMoves();
  }

  /**
   * Draw what belongs under the board and the side buttons, for the game's status.
   * @param {number | null} awaitedSeat
   */
  #drawControls(awaitedSeat) {
    const { game, tableView, table } = this;
    const state = [game.status, game.seats.map(({ name, out }) => [name, out])];
    // Someone else's arrival must not wipe what is being typed in the waiting room.
    const key = game.status === "waiting" ? game.you : [state, awaitedSeat];
    setChildrenIfChanged(tableView.below, key, () => {
      if (game.status === "waiting") return waitingRoom(game, this.token, this.signal);
      if (game.result) return this.gameOverPanel.element;
      if (awaitedSeat !== null) {
        return handoverTray(game.id, awaitedSeat, nameOfSeat(table, awaitedSeat));
      }
      return trayUnderBoard(this);
    });
    if (game.result) this.gameOverPanel.draw();
    setChildrenIfChanged(this.#buttons, [state, awaitedSeat], () =>
      sideButtons(this, awaitedSeat === null),
    );
  }

  /**
   * Return the status line for the table as shown: the result, whose turn it is, or what is
   * awaited.
   */
  #statusText() {
    const { table, game } = this;
    if (table.result) return describeResult(table);
    if (table.round === null) return waitingStatus(game);
    if (table.turn === null) return t("game.round_over", { round: table.round });
    if (table.turn === table.seatCalledYou) return t("game.your_turn");
    return t(table.isShared ? "game.turn_of" : "game.theirs", {
      name: nameOfSeat(table, table.turn),
    });
  }

  /**
   * Make the tiles that a minus-two took in this group of events fly away.
   * @param {Api.Event[]} group
   */
  #animateTakenTiles(group) {
    const taken = group.find((event) => event.type === "taken");
    if (!taken) return;
    const ownTilesSelector = (taken.tiles ?? [])
      .map(({ code }) => `.hand [data-code="${code}"]`)
      .join();
    const found = this.element.querySelectorAll(
      ownTilesSelector || `[data-seat="${taken.seat}"] .back`,
    );
    [...found].slice(-taken.count).forEach(animateFlyingAway);
  }
}
