/** @file This module draws the end of a round: who won it and how, and how the game stands. */

import { h } from "../ui/dom.js";
import { tileName } from "../words/names.js";
import { describeRoundEnd, describeWhatIsLeft, nameOfSeat } from "../words/story.js";
import { BoardView } from "./board.js";
import { tileElement } from "./tile.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { RoundEnd, TableState } from "./state.js"
 */

const POINTS_FOR_ROUND = 10;
const POINTS_FOR_ACTION_TILE = 5;

/**
 * Return the points that these tiles give the round's winner when tiles are scored.
 * @param {Api.Tile[]} hand
 */
const handPoints = (hand) =>
  hand.reduce((sum, { number, action }) => sum + number + (action ? POINTS_FOR_ACTION_TILE : 0), 0);

/**
 * Return the sum behind a round's points, or null if no hand was counted or one is missing.
 *
 * A game from before release 2.0.0 has no hands laid face up.
 * @type {(table: TableState, end: RoundEnd) => HTMLElement | null}
 */
export function pointsBreakdown(table, { counted, points }) {
  const held = counted.flatMap(({ hand }) => hand);
  if (!held.length || POINTS_FOR_ROUND + handPoints(held) !== points) return null;
  const addends = counted.map(({ seat, hand }) => {
    const label = table.words.formatList(hand.map((tile) => tileName(table.words, tile)));
    const tiles = h(
      "span",
      { class: "held", role: "img", "aria-label": label },
      hand.map((tile) => [tileElement(tile), tile.action && `+${POINTS_FOR_ACTION_TILE}`]),
    );
    const points = table.words.t("sum.hand", {
      points: handPoints(hand),
      name: nameOfSeat(table, seat),
    });
    return [" ", h("span", { class: "term" }, `+ ${points}`, tiles)];
  });
  const first = table.words.t("sum.round", { points: POINTS_FOR_ROUND });
  return h("span", { class: "sum" }, first, addends, ` =\u00a0${points}`);
}

/**
 * Return an element with each player's score after the round, and how far off the game's end was.
 * @type {(table: TableState, end: RoundEnd) => HTMLElement}
 */
export function scoresAfterRound(table, end) {
  const scores = end.scores.map(({ seat, score }) =>
    h("span", {}, table.words.t("round.score", { name: nameOfSeat(table, seat), score })),
  );
  return h("span", { class: "standing" }, scores, h("span", {}, describeWhatIsLeft(table, end)));
}

/**
 * Return the tiles of the round's winning line, side by side.
 * @param {RoundEnd} end
 */
export function winningTiles({ line, board }) {
  const tiles = line?.cells.map(({ column, row }) => tileElement(board[column][row]));
  return h("div", { class: "line" }, tiles);
}

/**
 * Return the elements that show how a round ended: a sentence, the scores, the board and the
 * points.
 *
 * Where the board would be too small to read, the style sheet shows only the line's tiles.
 * @type {(table: TableState, end: RoundEnd) => HTMLElement[]}
 */
export function roundEndElements(table, end) {
  const board = new BoardView(table.words);
  board.show(end);
  return [
    h("p", {}, h("strong", {}, describeRoundEnd(table, end))),
    h("p", {}, scoresAfterRound(table, end)),
    h("div", { class: "rack" }, h("div", { class: "fitted" }, board.element)),
    winningTiles(end),
    h("p", {}, pointsBreakdown(table, end)),
  ];
}
