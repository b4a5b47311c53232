// What a finished game meant for the signed-in player: their rating, or their place in its
// tournament. The service works that out a moment after the game's end.

import { get } from "../api.js";
import { signedInPlayer } from "../saved/account.js";
import { t } from "../words/words.js";

// An old game's Record is not on the first page, and never will be.
const MAX_ATTEMPTS = 5;

export class Consequence {
  text = "";
  #attempts = 0;

  /** @type {(game: Api.Game, signal: AbortSignal) => Promise<void>} */
  async refresh({ id, rated, tournament, you, result }, signal) {
    const name = signedInPlayer()?.name;
    const hasPlayed = you !== null && result?.reason !== "abandoned";
    if (!name || !hasPlayed || this.text || this.#attempts >= MAX_ATTEMPTS) return;
    this.#attempts += 1;
    if (rated) this.text = await fetchRatingChange(name, id, signal);
    if (tournament) this.text = await fetchWithdrawal(name, tournament, signal);
  }
}

/** @type {(name: string, id: string, signal: AbortSignal) => Promise<string>} */
async function fetchRatingChange(name, id, signal) {
  const { items } = await get("/v1/players/{name}/games", {
    path: { name },
    signal,
    noRetry: true,
  });
  const record = items.find((each) => each.id === id);
  if (!record) return "";
  const { rating_before: before, rating_after: after } = record;
  if (before === null || after === null) return t("game.not_counted");
  return t("game.rating", { before: Math.round(before), after: Math.round(after) });
}

/** @type {(name: string, id: string, signal: AbortSignal) => Promise<string>} */
async function fetchWithdrawal(name, id, signal) {
  const { standings } = await get("/v1/tournaments/{id}", { path: { id }, signal, noRetry: true });
  const isOut = standings.some((each) => each.name === name && each.withdrawn);
  return isOut ? t("tournament.you_withdrew") : "";
}
