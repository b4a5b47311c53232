// What a finished game meant for the signed-in player: their rating, or their place in its
// tournament. The service works that out a moment after the game's end.

import { get } from "../api.js";
import { me } from "../saved/account.js";
import { t } from "../words/words.js";

// An old game's Record is not on the first page, and never will be.
const MOST_LOOKS = 5;

export class Aftermath {
  text = "";
  #looks = 0;

  /** @type {(game: Api.Game, signal: AbortSignal) => Promise<void>} */
  async look({ id, rated, tournament, you, result }, signal) {
    const name = me()?.name;
    const hasPlayed = you !== null && result?.reason !== "abandoned";
    if (!name || !hasPlayed || this.text || this.#looks >= MOST_LOOKS) return;
    this.#looks += 1;
    if (rated) this.text = await ratingChange(name, id, signal);
    if (tournament) this.text = await placeIn(name, tournament, signal);
  }
}

/** @type {(name: string, id: string, signal: AbortSignal) => Promise<string>} */
async function ratingChange(name, id, signal) {
  const { items } = await get("/v1/players/{name}/games", { path: { name }, signal, once: true });
  const record = items.find((each) => each.id === id);
  if (!record) return "";
  const { rating_before: before, rating_after: after } = record;
  if (before === null || after === null) return t("game.not_counted");
  return t("game.rating", { before: Math.round(before), after: Math.round(after) });
}

/** @type {(name: string, id: string, signal: AbortSignal) => Promise<string>} */
async function placeIn(name, id, signal) {
  const { standings } = await get("/v1/tournaments/{id}", { path: { id }, signal, once: true });
  const isOut = standings.some((each) => each.name === name && each.withdrawn);
  return isOut ? t("tournament.you_withdrew") : "";
}
