// The end of a round: who won it and how, and how the game stands.

import { h } from "../ui/dom.js";
import { nameAt, tellRoundEnd, tellWhatIsLeft } from "../words/story.js";
import { t } from "../words/words.js";
import { Board } from "./board.js";
import { tileElement } from "./tile.js";

/** @import { RoundEnd, Scene } from "./scene.js" */

/** @type {(scene: Scene, end: RoundEnd) => HTMLElement} */
export function standingAfter(scene, end) {
  const scores = end.scores.map(({ seat, score }) =>
    h("span", {}, t("round.score", { name: nameAt(scene, seat), score })),
  );
  return h("span", { class: "standing" }, scores, h("span", {}, tellWhatIsLeft(scene, end)));
}

/**
 * Where the board would be too small to read, the style sheet shows only the line's tiles.
 * @type {(scene: Scene, end: RoundEnd) => HTMLElement[]}
 */
export function roundSummary(scene, end) {
  const board = new Board();
  board.show(end);
  const line = end.line?.cells.map(({ column, row }) => tileElement(end.board[column][row]));
  return [
    h("p", {}, h("strong", {}, tellRoundEnd(scene, end))),
    h("p", {}, standingAfter(scene, end)),
    h("div", { class: "rack" }, h("div", { class: "fitted" }, board.element)),
    h("div", { class: "line" }, line),
  ];
}
