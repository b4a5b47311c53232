// The service's verdict on each turn. A round's are fetched when it is first looked at.

import { get } from "../api.js";
import { report } from "../ui/notice.js";
import { tellTurn } from "../words/story.js";
import { maybe } from "../words/words.js";

export class Review {
  /** @type {Map<number, Api.ReviewedTurn>} By the version of the turn's first move. */
  #turns = new Map();
  /** @type {Set<number>} */
  #asked = new Set();

  /**
   * @param {string} id
   * @param {() => void} onLoad
   * @param {AbortSignal} signal
   */
  constructor(id, onLoad, signal) {
    this.id = id;
    this.onLoad = onLoad;
    this.signal = signal;
  }

  get size() {
    return this.#turns.size;
  }

  /** @param {number} round */
  async need(round) {
    if (this.#asked.has(round)) return;
    this.#asked.add(round);
    try {
      const request = { path: { id: this.id }, query: { round }, signal: this.signal };
      const { turns } = await get("/v1/games/{id}/review", request);
      for (const turn of turns) this.#turns.set(turn.version, turn);
      this.onLoad();
    } catch (error) {
      report(error);
    }
  }

  /** @param {import("./steps.js").Step} step */
  of({ version }) {
    return version === null ? undefined : this.#turns.get(version);
  }
}

/** @param {Api.ReviewedTurn} turn */
export function tellVerdict({ verdict, best }) {
  return maybe(`verdict.${verdict}.why`, { turn: best ? tellTurn(best) : "" });
}
