/** @file This module words what the player should do next. */

import { nextSeat } from "../table/state.js";
import { colorName } from "../words/names.js";
import { nameOfSeat } from "../words/story.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Words } from "../words/words.js"
 * @import { TableState } from "../table/state.js"
 */

/**
 * Return the instruction for the next step of the player's turn, given what they have chosen so
 * far.
 * @param {Api.Game} game
 * @param {{tile: string | null, column: number | null}} choice
 * @param {TableState} table
 */
export function turnPrompt({ phase, you }, { tile, column }, table) {
  if (phase === "swap")
    return table.words.t(column === null ? "prompt.swap" : "prompt.other_column");
  if (phase === "exchange") return table.words.t("prompt.exchange");
  if (tile) return table.words.t("prompt.column");
  return table.isShared
    ? table.words.t("prompt.place.named", { name: nameOfSeat(table, you ?? 0) })
    : table.words.t("prompt.place");
}

/**
 * Return a sentence on what the tile that was just chosen will do, or why it cannot be played.
 * @param {Api.Tile} tile
 * @param {number[]} legalColumns
 * @param {Api.Game} game
 * @param {TableState} table
 */
export function adviceOnTile(tile, legalColumns, game, table) {
  if (game.phase === "swap") return table.words.t("advice.swap_first");
  const values = { color: colorName(table.words, tile), number: tile.number };
  if (!legalColumns.length) return table.words.t("advice.stuck");
  if (tile.action === "swap") return table.words.t("advice.swap");
  if (tile.action === "push") {
    const pushes = legalColumns.some((column) => game.board[column].length > 0);
    return table.words.t(pushes ? "advice.push" : "advice.push.empty", values);
  }
  if (tile.action !== "minus_two") return table.words.t("advice.plain", values);
  const victim = nextSeat(table, game.you ?? 0);
  const name = nameOfSeat(table, victim);
  // A player's last tile is never taken.
  const count = Math.min(2, game.seats[victim].tiles - 1);
  if (count > 0) return table.words.t("advice.minus_two", { name, count });
  return table.words.t(count === 0 ? "advice.minus_two.last" : "advice.minus_two.empty", { name });
}

/**
 * Return why the viewer may not move just now, or "" if they may or if the game is over.
 * @param {Words} words
 * @param {Api.Game} game
 */
export function explainCannotMove(words, { you, seats, result, legal_moves }) {
  if (result || legal_moves.length) return "";
  if (you === null) return words.t("game.watching");
  return words.t(seats[you]?.out ? "problem.not_your_turn.out" : "problem.not_your_turn");
}
