/** @file This module cuts a replay into the steps that one can go to. */

import { groupEvents, TableState } from "../../sdk/src/table/state.js";
import { applyAndDescribe } from "../../sdk/src/table/view.js";
import { words } from "../words/words.js";

/**
 * @typedef {object} Step A Step is a group of events, with the words for it.
 * @property {Api.Event[]} events
 * @property {string} text
 * @property {number} round
 * @property {number | null} turn If the step is a move, this is the version that its turn's first
 *   move made.
 * @property {boolean} endsRound
 */

/**
 * Split a replay into steps, of which the deal is step 0.
 *
 * A new round is a step of its own, so that the last round's winning line can be seen.
 * @type {(replay: Api.Replay) => Step[]}
 */
export function splitIntoSteps(replay) {
  const groups = groupEvents(replay.events);
  const dealIndex = groups.findIndex(([first]) => first.type === "round_started");
  const opening = groups.splice(0, dealIndex < 0 ? groups.length : dealIndex + 1).flat();
  const table = new TableState(replay, words);
  /** @type {number | null} */
  let turnStartVersion = null;
  return [opening, ...groups].map((events, index) => {
    const isMove = ["placed", "swapped", "exchanged"].includes(events[0].type);
    if (isMove) turnStartVersion ??= events[0].version;
    const turn = isMove ? turnStartVersion : null;
    if (events.some(({ type }) => type === "turn_started" || type === "round_ended")) {
      turnStartVersion = null;
    }
    const descriptions = applyAndDescribe(table, events);
    return {
      events,
      text: (index ? descriptions : descriptions.slice(-1)).join(" "),
      round: table.round ?? 1,
      turn,
      endsRound: events.some(({ type }) => type === "round_ended"),
    };
  });
}

/**
 * Return the table as it was after the step at this position.
 * @type {(replay: Api.Replay, steps: Step[], position: number) => TableState}
 */
export function tableAtStep(replay, steps, position) {
  const table = new TableState(replay, words);
  for (const step of steps.slice(0, position + 1)) {
    step.events.forEach((event) => table.apply(event));
  }
  return table;
}
