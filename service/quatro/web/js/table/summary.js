// The end of a round: who won it and how, and how the game stands.

import { h } from "../ui/dom.js";
import { tileName } from "../words/names.js";
import { describeRoundEnd, describeWhatIsLeft, nameOfSeat } from "../words/story.js";
import { formatList, t } from "../words/words.js";
import { BoardView } from "./board.js";
import { tileElement } from "./tile.js";

/** @import { RoundEnd, TableState } from "./state.js" */

const POINTS_FOR_ROUND = 10;
const POINTS_FOR_ACTION_TILE = 5;

/** @param {Api.Tile[]} hand */
const handPoints = (hand) =>
  hand.reduce((sum, { number, action }) => sum + number + (action ? POINTS_FOR_ACTION_TILE : 0), 0);

/**
 * The sum behind a round's points, unless a hand is missing: none was laid face up before 2.0.0.
 * @type {(table: TableState, end: RoundEnd) => HTMLElement | null}
 */
export function pointsBreakdown(table, { counted, points }) {
  const held = counted.flatMap(({ hand }) => hand);
  if (!held.length || POINTS_FOR_ROUND + handPoints(held) !== points) return null;
  const addends = counted.map(({ seat, hand }) => {
    const label = formatList(hand.map(tileName));
    const tiles = h(
      "span",
      { class: "held", role: "img", "aria-label": label },
      hand.map((tile) => [tileElement(tile), tile.action && `+${POINTS_FOR_ACTION_TILE}`]),
    );
    const points = t("sum.hand", { points: handPoints(hand), name: nameOfSeat(table, seat) });
    return [" ", h("span", { class: "term" }, `+ ${points}`, tiles)];
  });
  const first = t("sum.round", { points: POINTS_FOR_ROUND });
  return h("span", { class: "sum" }, first, addends, ` =\u00a0${points}`);
}

/** @type {(table: TableState, end: RoundEnd) => HTMLElement} */
export function scoresAfterRound(table, end) {
  const scores = end.scores.map(({ seat, score }) =>
    h("span", {}, t("round.score", { name: nameOfSeat(table, seat), score })),
  );
  return h("span", { class: "standing" }, scores, h("span", {}, describeWhatIsLeft(table, end)));
}

/**
 * Where the board would be too small to read, the style sheet shows only the line's tiles.
 * @type {(table: TableState, end: RoundEnd) => HTMLElement[]}
 */
export function roundEndElements(table, end) {
  const board = new BoardView();
  board.show(end);
  const line = end.line?.cells.map(({ column, row }) => tileElement(end.board[column][row]));
  return [
    h("p", {}, h("strong", {}, describeRoundEnd(table, end))),
    h("p", {}, scoresAfterRound(table, end)),
    h("div", { class: "rack" }, h("div", { class: "fitted" }, board.element)),
    h("div", { class: "line" }, line),
    h("p", {}, pointsBreakdown(table, end)),
  ];
}
