/** @file This module reads all the games of a tournament. */

import { api } from "../api.js";
import { MAX_PAGE_SIZE } from "../live/pages.js";

/**
 * A TournamentGamesLoader reads a tournament's games again and again.
 *
 * There can be 20,000 games, so it keeps each leading page that can no longer change.
 */
export class TournamentGamesLoader {
  /** @type {Api.TournamentGame[]} */
  #settledGames = [];
  /**
   * The cursor of the first page that may still change.
   * @type {string | undefined}
   */
  #cursor;
  /** True if every game was finished at the last load. */
  areAllFinished = true;

  /**
   * @param {string} id
   * @param {AbortSignal} signal
   */
  constructor(id, signal) {
    this.id = id;
    this.signal = signal;
  }

  /** Return all the tournament's games, fetching only the pages that may have changed. */
  async load() {
    /** @type {Api.TournamentGame[]} */
    const freshGames = [];
    let cursor = this.#cursor;
    do {
      const options = { limit: MAX_PAGE_SIZE, cursor, signal: this.signal };
      const page = await api().tournaments.games(this.id, options);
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
