/**
 * @file This module shows how the last round ended.
 *
 * The next round starts at once, with its clock. So the summary covers only the board, says that
 * the round has begun, and closes by itself if there is a clock. Its result then stays on a banner.
 */

import { roundEndElements, winningTiles } from "../table/summary.js";
import { h, setChildrenIfChanged } from "../ui/dom.js";
import { panel, plainButton } from "../ui/parts.js";
import { describeRoundEnd } from "../words/story.js";
import { secondsToSpare } from "./clock.js";

const SPECTATOR_SECONDS = 6;
/** No one could read a summary in less time, so only the banner is shown. */
const MIN_SECONDS = 4;
const MAX_SHARE_OF_TURN = 1 / 6;

/**
 * A RoundSummary shows the last round's end, first over the board and afterwards in a side panel.
 */
export class RoundSummary {
  sidePanel = h("div", { class: "last-round", hidden: true });
  /** @type {HTMLElement | null} */
  #overlay = null;
  #timer = 0;

  /** @param {import("./view.js").GameView} view */
  constructor(view) {
    this.view = view;
    view.signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  get isOpen() {
    return this.#overlay !== null;
  }

  /** Cover the board with the summary of the round that has just ended, if there is time. */
  open() {
    const { table, tableView, banner } = this.view;
    if (!table.lastRound) return;
    this.drawSidePanel();
    const seconds = secondsToStayOpen(this.view);
    if (seconds !== null) {
      const result = h("p", {}, describeRoundEnd(table, table.lastRound));
      banner.show("recap", winningTiles(table.lastRound), result);
      if (seconds < MIN_SECONDS) return;
    }
    const summary = h("div", { tabindex: 0 }, roundEndElements(table, table.lastRound));
    const onwardButton = plainButton(
      this.view.words.t("round.onward", { round: table.round }),
      () => this.closeAndResume(),
      "primary",
    );
    this.#overlay = tableView.rack.appendChild(
      h("div", { class: "summary" }, summary, onwardButton),
    );
    if (this.view.mayMoveFocus) onwardButton.focus({ preventScroll: true });
    tableView.board.element.inert = true;
    if (seconds !== null) this.#timer = setTimeout(() => this.closeAndResume(), seconds * 1000);
  }

  /** Close the summary, if it is open, and go on showing the new round's moves. */
  closeAndResume() {
    if (!this.isOpen) return;
    this.close();
    this.view.playback.play();
  }

  /** Remove the summary from the board. If it had the keyboard's focus, give that to the hand. */
  close() {
    const { tableView, movePicker } = this.view;
    if (!this.#overlay) return;
    if (this.#overlay.contains(this.view.focused)) {
      // The status keeps the focus if the viewer has no hand.
      tableView.status.focus({ preventScroll: true });
      movePicker.hand.focus();
    }
    clearTimeout(this.#timer);
    this.#overlay.remove();
    this.#overlay = null;
    tableView.board.element.inert = false;
    this.view.showRecentMoves();
  }

  /** Show the last round's end in the side panel, if the game has several rounds. */
  drawSidePanel() {
    const { table } = this.view;
    const end = table.options.rounds > 1 ? table.lastRound : null;
    this.sidePanel.hidden = !end;
    setChildrenIfChanged(
      this.sidePanel,
      end,
      () =>
        end &&
        panel(this.view.words.t("round.last", { round: end.round }), roundEndElements(table, end)),
    );
  }
}

/**
 * Return how long a summary covers the board, or null if it stays until the player closes it.
 * @param {import("./view.js").GameView} view
 */
function secondsToStayOpen({ game, table, site }) {
  if (table.activeOwnSeat === null) return SPECTATOR_SECONDS;
  const turnSeconds = game.options.turn_seconds;
  if (turnSeconds === null) return null;
  return Math.min(turnSeconds * MAX_SHARE_OF_TURN, secondsToSpare(site.connection, game));
}
