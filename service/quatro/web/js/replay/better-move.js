/** @file This module draws a better move than the one that was played, on the board before it. */

import { parseTile } from "../../sdk/src/words/names.js";
import { describeTurn } from "../../sdk/src/words/story.js";
import { t, words } from "../words/words.js";
import { tableAtStep } from "./steps.js";

/** @import { Step } from "./steps.js" */

/**
 * Return the turn that would have been better than this one, or null if it was not a mistake.
 * @param {Api.ReviewedTurn} [turn]
 */
export const betterThan = (turn) =>
  turn && ["missed_win", "losing", "risky"].includes(turn.verdict) ? turn.best : null;

/**
 * Draw the table as it was before this position's turn, with the better turn on it.
 * @param {import("../../sdk/src/table/view.js").TableView} tableView
 * @param {{replay: Api.Replay, steps: Step[], position: number}} place
 * @param {Api.Turn} better
 */
export function drawBetterMove(tableView, { replay, steps, position }, better) {
  const { tile, column, swap } = better;
  // The choice was made at the drop, which an exchange may have come before.
  const drop = steps.findIndex(
    ({ turn, events }) => turn === steps[position].turn && events[0].type === "placed",
  );
  const table = tableAtStep(replay, steps, (drop < 0 ? position : drop) - 1);
  Object.assign(table, { latest: [], swapped: [] });
  tableView.draw(table, false);
  tableView.board.highlight({
    legal: swap ?? [],
    hinted: column === null ? [] : [column],
    pendingDrop: tile && column !== null ? { tile: parseTile(tile), column } : null,
  });
  tableView.setCaption([t("review.better.caption", { turn: describeTurn(words, better) })]);
}
