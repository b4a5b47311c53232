/**
 * @file This module finds out what a finished game meant for the signed-in player.
 *
 * The service works that out a moment after the game's end, so the page may have to ask again.
 */

import { api } from "../api.js";
import { signedInPlayer } from "../saved/account.js";
import { t } from "../words/words.js";

/** The page gives up, because an old game's Record is not on the first page, and never will be. */
const MAX_ATTEMPTS = 5;

/**
 * A Consequence holds a sentence on how a game changed the player's rating, or that it put them out
 * of its tournament.
 */
export class Consequence {
  text = "";
  #attempts = 0;

  /**
   * Ask the service for the consequence and put it in `text`, unless it is known already.
   * @type {(game: Api.Game, signal: AbortSignal) => Promise<void>}
   */
  async refresh({ id, rated, tournament, you, result }, signal) {
    const name = signedInPlayer()?.name;
    const hasPlayed = you !== null && result?.reason !== "abandoned";
    if (!name || !hasPlayed || this.text || this.#attempts >= MAX_ATTEMPTS) return;
    this.#attempts += 1;
    if (rated) this.text = await fetchRatingChange(name, id, signal);
    if (tournament) this.text = await fetchWithdrawal(name, tournament, signal);
  }
}

/**
 * Return a sentence on how the game changed the player's rating, or "" if it has no Record yet.
 * @type {(name: string, id: string, signal: AbortSignal) => Promise<string>}
 */
async function fetchRatingChange(name, id, signal) {
  const { items } = await api().players.games(name, { signal, retries: 0 });
  const record = items.find((each) => each.id === id);
  if (!record) return "";
  const { rating_before: before, rating_after: after } = record;
  if (before === null || after === null) return t("game.not_counted");
  return t("game.rating", { before: Math.round(before), after: Math.round(after) });
}

/**
 * Return a sentence that says that the player is out of the tournament, or "" if they are still in.
 * @type {(name: string, id: string, signal: AbortSignal) => Promise<string>}
 */
async function fetchWithdrawal(name, id, signal) {
  const { standings } = await api().tournaments.get(id, { signal, retries: 0 });
  const isOut = standings.some((each) => each.name === name && each.withdrawn);
  return isOut ? t("tournament.you_withdrew") : "";
}
