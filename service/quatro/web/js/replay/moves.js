// The lists beside a replay: the moves of one round with their verdicts, and each round's end.

import { h, refill } from "../ui/dom.js";
import { tellRoundEnd } from "../words/story.js";
import { t } from "../words/words.js";
import { Scene } from "../table/scene.js";
import { pointsSum, standingAfter } from "../table/summary.js";
import { verdictBadge } from "./review.js";

/**
 * @import { Review } from "./review.js"
 * @import { Step } from "./steps.js"
 */

export class MoveList {
  element = h("ol", { class: "choices", "aria-label": t("moves") });

  /**
   * @param {Step[]} steps
   * @param {Review} review
   * @param {(position: number) => void} go
   */
  constructor(steps, review, go) {
    this.steps = steps;
    this.review = review;
    this.go = go;
  }

  /** @param {number} position */
  show(position) {
    const { element, steps } = this;
    const { round } = steps[position];
    refill(element, [round, this.review.size], () =>
      steps.map((step, index) => step.round === round && this.#item(step, index)),
    );
    for (const button of element.querySelectorAll("button")) {
      const isShown = button.value === String(position);
      button.ariaCurrent = isShown ? "step" : null;
      // Not `scrollIntoView`, which would scroll the board off a phone.
      if (isShown) {
        element.scrollTop = button.offsetTop - (element.clientHeight - button.offsetHeight) / 2;
      }
    }
  }

  /** @type {(step: Step, index: number) => HTMLElement} */
  #item(step, index) {
    const verdict = this.review.of(step)?.verdict;
    const onclick = () => this.go(index);
    return h(
      "li",
      {},
      h(
        "button",
        { type: "button", value: index, onclick },
        h("small", {}, index),
        h("span", {}, step.text),
        verdict && verdictBadge(verdict),
      ),
    );
  }
}

/** @type {(replay: Api.Replay, steps: Step[], go: (position: number) => void) => HTMLElement} */
export function roundEnds(replay, steps, go) {
  const scene = new Scene(replay);
  const items = steps.map((step, index) => {
    step.events.forEach((event) => scene.apply(event));
    const end = scene.lastRound;
    if (!step.endsRound || !end) return null;
    const standing =
      replay.options.rounds > 1 && h("small", {}, pointsSum(scene, end), standingAfter(scene, end));
    const text = h("span", {}, tellRoundEnd(scene, end), standing);
    return h(
      "li",
      {},
      h("button", { type: "button", onclick: () => go(index) }, h("small", {}, end.round), text),
    );
  });
  return h("ol", { class: "choices round-ends" }, items);
}
