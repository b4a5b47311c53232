// The end of a round: who won it and how, and how the game stands.

import { h } from "../ui/dom.js";
import { tileName } from "../words/names.js";
import { nameAt, tellRoundEnd, tellWhatIsLeft } from "../words/story.js";
import { list, t } from "../words/words.js";
import { Board } from "./board.js";
import { tileElement } from "./tile.js";

/** @import { RoundEnd, Scene } from "./scene.js" */

const ROUND_POINTS = 10;
const ACTION_POINTS = 5;

/** @param {Api.Tile[]} hand */
const worth = (hand) =>
  hand.reduce((sum, { number, action }) => sum + number + (action ? ACTION_POINTS : 0), 0);

/**
 * The sum behind a round's points, unless a hand is missing: none was laid face up before 2.0.0.
 * @type {(scene: Scene, end: RoundEnd) => HTMLElement | null}
 */
export function pointsSum(scene, { counted, points }) {
  const held = counted.flatMap(({ hand }) => hand);
  if (!held.length || ROUND_POINTS + worth(held) !== points) return null;
  const terms = counted.map(({ seat, hand }) => {
    const label = list(hand.map(tileName));
    const tiles = h(
      "span",
      { class: "held", role: "img", "aria-label": label },
      hand.map((tile) => [tileElement(tile), tile.action && `+${ACTION_POINTS}`]),
    );
    const points = t("sum.hand", { points: worth(hand), name: nameAt(scene, seat) });
    return [" ", h("span", { class: "term" }, `+ ${points}`, tiles)];
  });
  const first = t("sum.round", { points: ROUND_POINTS });
  return h("span", { class: "sum" }, first, terms, ` =\u00a0${points}`);
}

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
    h("p", {}, pointsSum(scene, end)),
  ];
}
