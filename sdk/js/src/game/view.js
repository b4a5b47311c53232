/** @file This module puts together a live game's screen. */

import { actionTileLegend } from "../table/rules.js";
import { TableState } from "../table/state.js";
import { animateFlyingAway } from "../table/tile.js";
import { applyAndDescribe, TableView } from "../table/view.js";
import { h, setChildren, setChildrenIfChanged } from "../ui/dom.js";
import { panel, softText } from "../ui/parts.js";
import { describeGameOptions } from "../words/options.js";
import { describeResult, nameOfSeat } from "../words/story.js";
import { Banner } from "./banner.js";
import { runClock } from "./clock.js";
import { throwConfetti } from "./confetti.js";
import { describeProgress, describeWait, resignButton, trayUnderBoard } from "./controls.js";
import { handleKey } from "./keys.js";
import { GameLog } from "./log.js";
import { MovePicker } from "./move-picker.js";
import { Playback } from "./playback.js";
import { RoundSummary } from "./round-summary.js";
import { Sounds } from "./sounds.js";

/** @import * as Api from "../../types/models.js" */

/** In another's page, the games share one switch, and are silent until someone asks for sound. */
const PAGE_SOUND = { isOn: false };

/**
 * A GameView draws a live game: the table, and what stands under and beside it before, during and
 * after play.
 */
export class GameView {
  #shownStatus = "";
  #log;
  #sounds;
  /** True until the viewer's first move, if they have yet to be told the goal. */
  #needsGoal;
  #progress = softText();
  #resign = h("span", { class: "resign" });
  #frame;
  #onEndShown;

  /**
   * @param {Api.Game} game The newest game that is known. The table may be some moves behind it.
   * @param {object} context
   * @param {import("./site.js").Site} context.site
   * @param {HTMLElement} context.frame The view is put in this, and takes the keys pressed in it.
   * @param {import("../client.js").Quatro} context.client
   * @param {AbortSignal} context.signal
   * @param {AbortSignal} context.moveSignal A move is still sent if its view is drawn afresh.
   * @param {(game: Api.Game) => void} context.onEndShown
   */
  constructor(game, { site, frame, client, signal, moveSignal, onEndShown }) {
    this.game = game;
    this.site = site;
    this.words = site.words;
    this.client = client;
    this.signal = signal;
    this.moveSignal = moveSignal;
    this.#frame = frame;
    this.#onEndShown = onEndShown;
    this.#log = new GameLog(this.words);
    this.#sounds = new Sounds(this.words, site.sound ?? PAGE_SOUND);
    this.#needsGoal = site.isNewcomer ?? false;
    this.table = new TableState(game, this.words);
    this.tableView = new TableView(this.words, {
      heading: site.heading ?? "h2",
      playerLink: site.playerLink,
      onColumn: (column) => this.movePicker.chooseColumn(column),
    });
    this.banner = new Banner(this.tableView);
    /** @type {Playback} */
    this.playback = new Playback(this);
    /** @type {RoundSummary} */
    this.roundSummary = new RoundSummary(this);
    /** @type {MovePicker} */
    this.movePicker = new MovePicker(this);
    this.element = this.tableView.element;
    setChildren(
      this.tableView.side,
      h(
        "div",
        { class: "about" },
        this.#progress,
        softText(describeGameOptions(this.words, game)),
        h(
          "div",
          { class: "row" },
          this.#sounds.button,
          this.#resign,
          h("slot", { name: "actions" }),
        ),
      ),
      h("slot", { name: "side" }),
      this.roundSummary.sidePanel,
      this.#log.element,
      panel(this.words.t("rules.actions"), actionTileLegend(this.words)),
    );
    runClock(site.connection, this.tableView.clock, () => this.game.deadline, signal);
    /** @param {KeyboardEvent} event */
    const onKey = (event) => {
      // What the page has put in a slot keeps its own keys.
      if (frame.contains(/** @type {Node} */ (event.target))) handleKey(this, event);
    };
    frame.addEventListener("keydown", onKey, { signal });
    // Some browsers let a page's sound start only during a click.
    frame.addEventListener("click", () => this.#sounds.wake(), { signal });
  }

  /** The part of the view that has the keyboard's focus, or null if the focus is elsewhere. */
  get focused() {
    return /** @type {ShadowRoot} */ (this.#frame.getRootNode()).activeElement ?? null;
  }

  /**
   * True if the focus is on the board, on the hand, or on nothing in particular in the game.
   *
   * The view never takes the focus from the rest of the page, unless the site offers it.
   */
  get mayMoveFocus() {
    const isFree = this.focused?.matches(".frame, .status *, .board *, .hand *");
    return isFree ?? this.site.offersFocus?.() ?? false;
  }

  /**
   * Call `redraw`, and keep the focus in the view if that removes the part that has it.
   * @param {() => void} redraw
   */
  keepingFocus(redraw) {
    const hadFocus = this.focused;
    redraw();
    if (hadFocus && !this.focused) this.tableView.status.focus({ preventScroll: true });
  }

  /**
   * Take note of the newest game, whose events are still to be shown, and stop prompting for a
   * move.
   * @param {Api.Game} game
   */
  setLatestGame(game) {
    this.game = this.table.game = game;
    this.table.isShared = this.site.isShared?.(game) ?? false;
    this.movePicker.end();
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
    const wasOver = Boolean(table.result);
    this.#log.add(group, applyAndDescribe(table, group), table.activeOwnSeat);
    this.#makeRoom(group[0]);
    if (group[0].type === "round_started" && isLive) this.roundSummary.open();
    if (isLive && !wasOver) this.#playEffects(group, animate);
    if (!animate) return;
    this.#draw(true);
    tableView.setStatus(this.#statusText());
  }

  /**
   * Show or hide the goal, and give the board back the room that the news took, as this event asks.
   * @param {Api.Event} event
   */
  #makeRoom(event) {
    const isOwnMove =
      ["placed", "exchanged"].includes(event.type) &&
      "seat" in event &&
      event.seat === this.table.you;
    if (isOwnMove || event.type === "round_started") this.tableView.shrinkCaption();
    if (!this.#needsGoal) return;
    if (event.type === "round_started")
      this.banner.show("goal", h("p", {}, this.words.t("game.goal")));
    if (isOwnMove) this.banner.hide();
    this.#needsGoal = !isOwnMove;
  }

  /**
   * Play the sounds of a group of events that has just happened, and celebrate the viewer's win.
   * @type {(group: Api.Event[], animate: boolean) => void}
   */
  #playEffects(group, animate) {
    const { table, game } = this;
    if (animate && group[0].type === "placed") this.#sounds.play("drop");
    const isOwnTurn = group.some(
      (event) =>
        event.type === "turn_started" && event.seat === table.you && event.version === game.version,
    );
    if (isOwnTurn) this.#sounds.play("turn");
    if (!table.result || table.round === null) return;
    this.#sounds.play(table.isWonHere ? "win" : "end");
    if (animate && table.isWonHere) throwConfetti(this.tableView.rack);
  }

  /**
   * Draw the whole screen once every event has been shown, and prompt for a move if one is owed.
   */
  drawLatestGame() {
    const { game, tableView, table } = this;
    const previousStatus = this.#shownStatus;
    this.#shownStatus = game.status;
    tableView.element.dataset.status = game.round === null ? "waiting" : game.status;
    tableView.element.classList.toggle("victory", table.isWonHere);
    if (game.result) this.banner.hide();
    const awaitedSeat = this.site.seatAwaitingDevice?.(game) ?? null;
    this.keepingFocus(() => this.#drawControls(awaitedSeat));
    this.site.onDraw?.(this, awaitedSeat);
    this.#draw(false);
    this.roundSummary.drawSidePanel();
    if (awaitedSeat !== null) {
      tableView.setStatus(this.words.t("game.pass_to", { name: nameOfSeat(table, awaitedSeat) }));
    } else if (game.legal_moves.length) this.movePicker.begin(game);
    else tableView.setStatus(this.#statusText());
    if (game.result) this.roundSummary.close();
    if (previousStatus && previousStatus !== game.status) this.#scrollToBoard();
    if (game.result) this.#onEndShown(game);
  }

  /**
   * Say in the status line that the next round has begun.
   *
   * Its moves wait behind the last round's summary, but the game itself does not wait.
   */
  sayRoundBegun() {
    const key = this.game.legal_moves.length ? "round.begun.yours" : "round.begun";
    this.tableView.setStatus(this.words.t(key, { round: this.table.round }));
    this.movePicker.drawHand();
  }

  /**
   * Scroll to the top, and move the focus to the result if the game is over.
   *
   * On a phone, the start or the end may find the view scrolled down to a form or to Resign.
   */
  #scrollToBoard() {
    this.#frame.scrollTo(0, 0);
    if (!this.game.result) return;
    this.site.message.warn("");
    // The focus does not go to a button, which one more Enter would press.
    if (this.focused || this.mayMoveFocus) this.tableView.status.focus({ preventScroll: true });
  }

  /** Show the log's latest lines above the board. */
  showRecentMoves() {
    const { lines, minLines } = this.#log.recent;
    this.tableView.setCaption(lines, minLines);
  }

  /** @param {boolean} animate */
  #draw(animate) {
    this.tableView.draw(this.table, animate);
    this.banner.makeWay();
    setChildren(this.#progress, describeProgress(this.words, this.game, this.table.round));
    this.movePicker.drawHand();
    this.showRecentMoves();
  }

  /**
   * Draw what belongs under the board and the side buttons, for the game's status.
   * @param {number | null} awaitedSeat
   */
  #drawControls(awaitedSeat) {
    const { game, tableView } = this;
    const state = [game.status, game.seats.map(({ name, out }) => [name, out])];
    // Someone else's arrival must not take the focus from what is in the slot.
    const key = game.status === "waiting" ? null : [state, awaitedSeat];
    setChildrenIfChanged(tableView.below, key, () => {
      if (game.status === "waiting") {
        return h("slot", { name: "waiting" }, softText(describeGameOptions(this.words, game)));
      }
      if (game.result) return h("slot", { name: "ending" });
      return awaitedSeat === null ? trayUnderBoard(this) : h("slot", { name: "handover" });
    });
    setChildrenIfChanged(this.#resign, key, () => resignButton(this, awaitedSeat === null));
  }

  /**
   * Return the status line for the table as shown: the result, whose turn it is, or what is
   * awaited.
   */
  #statusText() {
    const { table, game } = this;
    const siteStatus = table.round === null && this.site.statusBeforeStart?.(game);
    if (siteStatus) return siteStatus;
    if (table.result) return describeResult(table);
    if (table.round === null) return describeWait(this.words, game);
    if (table.turn === null) return this.words.t("game.round_over", { round: table.round });
    if (table.turn === table.seatCalledYou) return this.words.t("game.your_turn");
    return this.words.t(table.isShared ? "game.turn_of" : "game.theirs", {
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
    for (const tile of [...found].slice(-taken.count)) animateFlyingAway(tile, this.element);
  }
}
