// A replay, cut into the steps that one can go to.

import { beatsOf, Scene } from "../table/scene.js";
import { playBeat } from "../table/stage.js";

/**
 * @typedef {object} Step
 * @property {Api.Event[]} events
 * @property {string} text
 * @property {number} round
 * @property {number | null} turn If the step is a move, the version that its turn's first step made.
 * @property {boolean} endsRound
 */

/**
 * The deal is step 0. A new round is a step of its own, so that the last one's line can be seen.
 * @type {(replay: Api.Replay) => Step[]}
 */
export function stepsOf(replay) {
  const beats = beatsOf(replay.events);
  const dealt = beats.findIndex(([first]) => first.type === "round_started");
  const opening = beats.splice(0, dealt < 0 ? beats.length : dealt + 1).flat();
  const scene = new Scene(replay);
  /** @type {number | null} */
  let begun = null;
  return [opening, ...beats].map((events, index) => {
    const isMove = ["placed", "swapped", "exchanged"].includes(events[0].type);
    const turn = isMove ? (begun ??= events[0].version) : null;
    if (events.some(({ type }) => type === "turn_started" || type === "round_ended")) begun = null;
    const told = playBeat(scene, events);
    return {
      events,
      text: (index ? told : told.slice(-1)).join(" "),
      round: scene.round ?? 1,
      turn,
      endsRound: events.some(({ type }) => type === "round_ended"),
    };
  });
}

/** @type {(replay: Api.Replay, steps: Step[], position: number) => Scene} */
export function sceneAt(replay, steps, position) {
  const scene = new Scene(replay);
  for (const step of steps.slice(0, position + 1)) {
    step.events.forEach((event) => scene.apply(event));
  }
  return scene;
}
