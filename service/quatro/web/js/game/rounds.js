// The summary of the round that has just ended. The next one starts at once, with its clock, so
// the summary covers only the board, says so, and goes by itself if there is a clock.

import { roundSummary } from "../table/summary.js";
import { h, refill } from "../ui/dom.js";
import { button, panel } from "../ui/parts.js";
import { t } from "../words/words.js";
import { secondsToSpare } from "./clock.js";

const ONLOOKER_SECONDS = 6;
const SHARE_OF_A_TURN = 1 / 6;

export class Rounds {
  lastPanel = h("div", { class: "last-round", hidden: true });
  /** @type {HTMLElement | null} */
  #card = null;
  #timer = 0;

  /** @param {import("./view.js").GameView} view */
  constructor(view) {
    this.view = view;
  }

  get isOpen() {
    return this.#card !== null;
  }

  announce() {
    const { scene, stage, game } = this.view;
    if (!scene.lastRound) return;
    const summary = h("div", { tabindex: 0 }, roundSummary(scene, scene.lastRound));
    const onward = button(t("round.onward", { round: scene.round }), () => this.goOn(), "primary");
    this.#card = stage.rack.appendChild(h("div", { class: "summary" }, summary, onward));
    if (stage.mayMoveFocus) onward.focus({ preventScroll: true });
    stage.board.element.inert = true;
    const turn = game.options.turn_seconds;
    const seconds =
      scene.player === null
        ? ONLOOKER_SECONDS
        : turn && Math.min(turn * SHARE_OF_A_TURN, secondsToSpare(game));
    if (seconds !== null) this.#timer = setTimeout(() => this.goOn(), seconds * 1000);
  }

  goOn() {
    if (!this.isOpen) return;
    this.close();
    this.view.playback.play();
  }

  close() {
    const { stage, turn } = this.view;
    if (this.#card?.contains(document.activeElement)) {
      stage.status.focus({ preventScroll: true }); // for whoever has no hand
      turn.hand.focus();
    }
    clearTimeout(this.#timer);
    this.#card?.remove();
    this.#card = null;
    stage.board.element.inert = false;
  }

  showLast() {
    const { scene } = this.view;
    const end = scene.options.rounds > 1 ? scene.lastRound : null;
    this.lastPanel.hidden = !end;
    refill(
      this.lastPanel,
      end,
      () => end && panel(t("round.last", { round: end.round }), roundSummary(scene, end)),
    );
  }
}
