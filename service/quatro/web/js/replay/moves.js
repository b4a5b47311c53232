/** @file This module builds the lists beside a replay: one round's moves, and each round's end. */

import { TableState } from "../../sdk/src/table/state.js";
import { pointsBreakdown, scoresAfterRound } from "../../sdk/src/table/summary.js";
import { h, setChildrenIfChanged } from "../../sdk/src/ui/dom.js";
import { describeRoundEnd } from "../../sdk/src/words/story.js";
import { t, words } from "../words/words.js";
import { verdictBadge } from "./review.js";

/**
 * @import { Review } from "./review.js"
 * @import { Step } from "./steps.js"
 */

/**
 * A MoveList shows the moves of one round of a replay, with their verdicts, as buttons that go to
 * them.
 */
export class MoveList {
  element = h("ol", { class: "choices", "aria-label": t("moves") });

  /**
   * @param {Step[]} steps
   * @param {Review} review
   * @param {(position: number) => void} goToStep
   */
  constructor(steps, review, goToStep) {
    this.steps = steps;
    this.review = review;
    this.goToStep = goToStep;
  }

  /**
   * List the round of the step at this position, and mark that step and scroll to it.
   * @param {number} position
   */
  show(position) {
    const { element, steps } = this;
    const { round } = steps[position];
    const hadFocus = element.contains(document.activeElement);
    setChildrenIfChanged(element, [round, this.review.size], () =>
      steps.map((step, index) => step.round === round && this.#listItem(step, index)),
    );
    for (const button of element.querySelectorAll("button")) {
      const isShown = button.value === String(position);
      button.ariaCurrent = isShown ? "step" : null;
      // `scrollIntoView` would scroll the board off a phone's screen.
      if (isShown) {
        element.scrollTop = button.offsetTop - (element.clientHeight - button.offsetHeight) / 2;
      }
    }
    // The list may be a new one, without the button that had the focus.
    if (hadFocus) this.focus();
  }

  /** Move the keyboard's focus to the step that is shown. */
  focus() {
    const shown = /** @type {HTMLElement | null} */ (this.element.querySelector("[aria-current]"));
    shown?.focus({ preventScroll: true });
  }

  /** @type {(step: Step, index: number) => HTMLElement} */
  #listItem(step, index) {
    const verdict = this.review.turnAt(step)?.verdict;
    const onclick = () => this.goToStep(index);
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

/**
 * Return a list that says how each round ended, as buttons that go to those steps.
 * @type {(replay: Api.Replay, steps: Step[], goToStep: (position: number) => void) => HTMLElement}
 */
export function roundEndList(replay, steps, goToStep) {
  const table = new TableState(replay, words);
  const items = steps.map((step, index) => {
    step.events.forEach((event) => table.apply(event));
    const end = table.lastRound;
    if (!step.endsRound || !end) return null;
    const standing =
      replay.options.rounds > 1 &&
      h("small", {}, pointsBreakdown(table, end), scoresAfterRound(table, end));
    const text = h("span", {}, describeRoundEnd(table, end), standing);
    return h(
      "li",
      {},
      h(
        "button",
        { type: "button", onclick: () => goToStep(index) },
        h("small", {}, end.round),
        text,
      ),
    );
  });
  return h("ol", { class: "choices round-ends" }, items);
}
