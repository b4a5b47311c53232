// A hint, from the service's analysis.

import { post } from "../api.js";
import { nextSeat } from "../table/scene.js";
import { tellTurn } from "../words/story.js";
import { t } from "../words/words.js";

/** @param {Api.Game} game */
export const allowsHints = ({ rated, tournament }) => !rated && !tournament;

/**
 * A win, or else the least risk. Null if nothing can be placed.
 * @param {Api.Game} game
 * @param {import("../table/scene.js").Scene} scene
 * @param {AbortSignal} signal
 */
export async function bestTurn({ board, hand, phase, seats, you }, scene, signal) {
  const holds = seats[nextSeat(scene, you ?? 0)].tiles;
  const { moves } = await post("/v1/analysis", {
    body: { board, hand, phase: phase === "swap" ? "swap" : null, next_holds: Math.max(1, holds) },
    signal,
  });
  const safest = moves.toSorted((one, other) => one.risk - other.risk).at(0);
  return moves.find(({ wins }) => wins) ?? safest ?? null;
}

/** @param {Api.Turn | null} turn */
export function tellHint(turn) {
  if (!turn) return t("hint.exchange");
  return t(turn.wins ? "hint.wins" : "hint.safest", { turn: tellTurn(turn) });
}
