// The end of a round: who won it and how, and how the game stands.

import { h } from "../ui/dom.js";
import { nameAt, tellRoundEnd, tellWhatIsLeft } from "../words/story.js";
import { facts, sentences, t } from "../words/words.js";
import { Board } from "./board.js";

/** @import { RoundEnd, Scene } from "./scene.js" */

/** @type {(scene: Scene, end: RoundEnd) => string} */
export function standingAfter(scene, end) {
  const scores = end.scores.map(({ seat, score }) =>
    t("round.score", { name: nameAt(scene, seat), score }),
  );
  return sentences(`${facts(...scores)}.`, tellWhatIsLeft(scene, end));
}

/** @type {(scene: Scene, end: RoundEnd) => HTMLElement[]} */
export function roundSummary(scene, end) {
  const board = new Board();
  board.show(end);
  return [
    h("p", {}, h("strong", {}, tellRoundEnd(scene, end))),
    h("p", {}, standingAfter(scene, end)),
    h("div", { class: "rack" }, h("div", { class: "fitted" }, board.element)),
  ];
}
