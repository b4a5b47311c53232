// The summary of the round that has just ended. The next one starts at once, with its clock, so
// the summary covers only the board, and goes as soon as the player chooses a tile.

import { roundSummary } from "../table/summary.js";
import { h, refill } from "../ui/dom.js";
import { button, panel } from "../ui/parts.js";
import { t } from "../words/words.js";

/**
 * @import { Scene } from "../table/scene.js"
 * @import { Stage } from "../table/stage.js"
 */

const ONLOOKER_MILLISECONDS = 6000; // play goes on under the summary without them

export class Rounds {
  lastPanel = h("div", { class: "last-round", hidden: true });
  /** @type {HTMLElement | null} */
  #card = null;

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
  }

  /** @param {Scene} scene */
  announce(scene) {
    this.dismiss();
    if (!scene.lastRound) return;
    const onward = button(t("round.onward"), () => this.dismiss(), "primary");
    this.#card = h(
      "div",
      { class: "summary" },
      h("div", {}, roundSummary(scene, scene.lastRound)),
      onward,
    );
    this.stage.rack.append(this.#card);
    this.stage.board.element.inert = true;
    const card = this.#card;
    const isOnlooker = scene.you === null || Boolean(scene.seats[scene.you]?.out);
    if (isOnlooker) setTimeout(() => this.#card === card && this.dismiss(), ONLOOKER_MILLISECONDS);
  }

  dismiss() {
    if (this.#card?.contains(document.activeElement)) {
      this.stage.status.focus({ preventScroll: true });
    }
    this.#card?.remove();
    this.#card = null;
    this.stage.board.element.inert = false;
  }

  /** @param {Scene} scene */
  showLast(scene) {
    const end = scene.options.rounds > 1 ? scene.lastRound : null;
    this.lastPanel.hidden = !end;
    refill(
      this.lastPanel,
      end,
      () => end && panel(t("round.last", { round: end.round }), roundSummary(scene, end)),
    );
  }
}
