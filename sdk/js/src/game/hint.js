/** @file This module gets a hint from the service's analysis, and words it. */

import { nextSeat } from "../table/state.js";
import { describeTurn } from "../words/story.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Words } from "../words/words.js"
 */

/** @param {Api.Game} game */
export const allowsHints = ({ rated, tournament }) => !rated && !tournament;

/**
 * Return a turn that wins, or else the least risky one, or null if no tile can be placed.
 * @param {import("../client.js").Quatro} client
 * @param {Api.Game} game
 * @param {import("../table/state.js").TableState} table
 * @param {AbortSignal} signal
 */
export async function fetchBestTurn(client, { board, hand, phase, seats, you }, table, signal) {
  const nextHandSize = seats[nextSeat(table, you ?? 0)].tiles;
  const { moves } = await client.analysis.run({
    board,
    hand,
    phase: phase === "swap" ? "swap" : null,
    next_holds: Math.max(1, nextHandSize),
    signal,
  });
  const safest = moves.toSorted((one, other) => one.risk - other.risk).at(0);
  return moves.find(({ wins }) => wins) ?? safest ?? null;
}

/**
 * Return the sentence that suggests this turn, or an exchange if the turn is null.
 * @param {Words} words
 * @param {Api.Turn | null} turn
 */
export function describeHint(words, turn) {
  if (!turn) return words.t("hint.exchange");
  return words.t(turn.wins ? "hint.wins" : "hint.safest", { turn: describeTurn(words, turn) });
}
