/** @file This module gets a hint from the service's analysis, and words it. */

import { nextSeat } from "../table/state.js";
import { describeTurn } from "../words/story.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Words } from "../words/words.js"
 */

/** From this risk up, a hint warns that the game is probably lost. */
const MIN_DANGEROUS_RISK = 0.5;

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
 * Return the sentences that suggest this turn and say how safe it is, or an exchange if it is null.
 * @param {Words} words
 * @param {Api.Turn | null} turn
 */
export function describeHint(words, turn) {
  if (!turn) return words.t("hint.exchange");
  // A risk that is neither nil nor certain must not be rounded to either.
  const percent = Math.min(99, Math.max(1, Math.round(100 * turn.risk)));
  return words.t(`hint.${safetyOf(turn)}`, { turn: describeTurn(words, turn), percent });
}

/** @param {Api.Turn} turn */
function safetyOf({ wins, risk }) {
  if (wins) return "wins";
  if (risk === 0) return "safe";
  if (risk === 1) return "lost";
  return risk < MIN_DANGEROUS_RISK ? "safest" : "dangerous";
}
