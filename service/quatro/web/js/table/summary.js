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

/** @param {Api.Tile} tile */
const worth = ({ number, action }) => number + (action ? ACTION_POINTS : 0);

/**
 * The sum behind a round's points. Only a replay shows every hand, so in a game the hands of the
 * others are one term.
 * @type {(scene: Scene, end: RoundEnd) => HTMLElement | null}
 */
export function pointsSum(scene, { counted, points }) {
  if (!counted.length) return null;
  /** @type {(string | HTMLElement)[]} */
  const terms = [t("sum.round", { points: ROUND_POINTS })];
  const hidden = counted.filter(({ hand }) => hand.includes(null));
  let rest = points - ROUND_POINTS;
  for (const { seat, hand } of counted.filter((each) => !hidden.includes(each))) {
    const tiles = hand.filter((tile) => tile !== null);
    const held = tiles.reduce((sum, tile) => sum + worth(tile), 0);
    const label = list(tiles.map(tileName));
    rest -= held;
    terms.push(
      ` + ${t("sum.hand", { points: held, name: nameAt(scene, seat) })}`,
      h("span", { class: "held", role: "img", "aria-label": label }, tiles.map(tileElement)),
    );
  }
  if (hidden.length) {
    const count = hidden.flatMap(({ hand }) => hand).length;
    terms.push(` + ${t("sum.hidden", { points: rest, count })}`);
  }
  return h("span", { class: "sum" }, terms, ` =\u00a0${points}`);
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
