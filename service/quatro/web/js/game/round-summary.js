// The summary of the round that has just ended. The next one starts at once, with its clock, so
// the summary covers only the board, says so, and goes by itself if there is a clock.

import { roundEndElements } from "../table/summary.js";
import { h, setChildrenIfChanged } from "../ui/dom.js";
import { button, panel } from "../ui/parts.js";
import { t } from "../words/words.js";
import { secondsToSpare } from "./clock.js";

const SPECTATOR_SECONDS = 6;
const MAX_SHARE_OF_TURN = 1 / 6;

export class RoundSummary {
  sidePanel = h("div", { class: "last-round", hidden: true });
  /** @type {HTMLElement | null} */
  #overlay = null;
  #timer = 0;

  /** @param {import("./view.js").GameView} view */
  constructor(view) {
    this.view = view;
  }

  get isOpen() {
    return this.#overlay !== null;
  }

  open() {
    const { table, tableView, game } = this.view;
    if (!table.lastRound) return;
    const summary = h("div", { tabindex: 0 }, roundEndElements(table, table.lastRound));
    const onwardButton = button(
      t("round.onward", { round: table.round }),
      () => this.closeAndResume(),
      "primary",
    );
    this.#overlay = tableView.rack.appendChild(
      h("div", { class: "summary" }, summary, onwardButton),
    );
    if (tableView.mayMoveFocus) onwardButton.focus({ preventScroll: true });
    tableView.board.element.inert = true;
    const turnSeconds = game.options.turn_seconds;
    const seconds =
      table.activeOwnSeat === null
        ? SPECTATOR_SECONDS
        : turnSeconds && Math.min(turnSeconds * MAX_SHARE_OF_TURN, secondsToSpare(game));
    if (seconds !== null) this.#timer = setTimeout(() => this.closeAndResume(), seconds * 1000);
  }

  closeAndResume() {
    if (!this.isOpen) return;
    this.close();
    this.view.playback.play();
  }

  close() {
    const { tableView, movePicker } = this.view;
    if (this.#overlay?.contains(document.activeElement)) {
      tableView.status.focus({ preventScroll: true }); // for whoever has no hand
      movePicker.hand.focus();
    }
    clearTimeout(this.#timer);
    this.#overlay?.remove();
    this.#overlay = null;
    tableView.board.element.inert = false;
  }

  drawSidePanel() {
    const { table } = this.view;
    const end = table.options.rounds > 1 ? table.lastRound : null;
    this.sidePanel.hidden = !end;
    setChildrenIfChanged(
      this.sidePanel,
      end,
      () => end && panel(t("round.last", { round: end.round }), roundEndElements(table, end)),
    );
  }
}
