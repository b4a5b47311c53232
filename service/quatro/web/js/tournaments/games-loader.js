// All the games of a tournament. There can be 20,000, so a page that can no longer change is kept.

import { get } from "../api.js";
import { MAX_PAGE_SIZE } from "../live/pages.js";

export class TournamentGamesLoader {
  /** @type {Api.TournamentGame[]} */
  #settledGames = [];
  /** @type {string | undefined} Of the first page that is not settled. */
  #cursor;
  areAllFinished = true;

  /**
   * @param {string} id
   * @param {AbortSignal} signal
   */
  constructor(id, signal) {
    this.id = id;
    this.signal = signal;
  }

  async load() {
    /** @type {Api.TournamentGame[]} */
    const freshGames = [];
    let cursor = this.#cursor;
    do {
      const query = { limit: MAX_PAGE_SIZE, cursor };
      const request = { path: { id: this.id }, query, signal: this.signal };
      const page = await get("/v1/tournaments/{id}/games", request);
      cursor = page.next_cursor ?? undefined;
      if (cursor && !freshGames.length && page.items.every(isFinished)) {
        this.#settledGames.push(...page.items);
        this.#cursor = cursor;
      } else freshGames.push(...page.items);
    } while (cursor);
    this.areAllFinished = freshGames.every(isFinished);
    return [...this.#settledGames, ...freshGames];
  }
}

/** @param {Api.TournamentGame} game */
const isFinished = ({ status }) => status === "finished";
