// All the games of a tournament. There can be 20,000, so a page that can no longer change is kept.

import { get } from "../api.js";
import { LARGEST_PAGE } from "../live/pages.js";

export class Fixtures {
  /** @type {Api.TournamentGame[]} */
  #settled = [];
  /** @type {string | undefined} Of the first page that is not settled. */
  #cursor;
  areSettled = true;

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
    const open = [];
    let cursor = this.#cursor;
    do {
      const query = { limit: LARGEST_PAGE, cursor };
      const request = { path: { id: this.id }, query, signal: this.signal };
      const page = await get("/v1/tournaments/{id}/games", request);
      cursor = page.next_cursor ?? undefined;
      if (cursor && !open.length && page.items.every(isOver)) {
        this.#settled.push(...page.items);
        this.#cursor = cursor;
      } else open.push(...page.items);
    } while (cursor);
    this.areSettled = open.every(isOver);
    return [...this.#settled, ...open];
  }
}

/** @param {Api.TournamentGame} game */
const isOver = ({ status }) => status === "finished";
