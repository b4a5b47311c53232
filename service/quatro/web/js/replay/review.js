// The service's verdict on each turn. A round's are fetched when it is first looked at.

import { get } from "../api.js";
import { h } from "../ui/dom.js";
import { report } from "../ui/notice.js";
import { aside, foldout } from "../ui/parts.js";
import { tellTurn } from "../words/story.js";
import { maybe, t } from "../words/words.js";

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
  of({ turn }) {
    return turn === null ? undefined : this.#turns.get(turn);
  }

  /**
   * The last step of the turn that lost a round: it handed over the win, or else missed one.
   * @type {(steps: import("./steps.js").Step[], round: number, winner?: number | null) => number}
   */
  fatalStep(steps, round, winner = null) {
    return steps.findLastIndex((step) => {
      const turn = step.round === round && winner !== null && this.of(step);
      return turn && turn.seat !== winner && ["losing", "missed_win"].includes(turn.verdict);
    });
  }
}

export function verdictLegend() {
  const items = /** @type {const} */ (["missed_win", "losing", "risky", "sound"]).map((verdict) =>
    h("p", {}, verdictBadge(verdict), " ", t(`verdict.${verdict}.help`)),
  );
  return foldout(t("verdict.help"), [...items, aside(t("verdict.depth"))]);
}

/** @param {string} verdict */
export function verdictBadge(verdict) {
  const label = maybe(`verdict.${verdict}`);
  return label && h("span", { class: "badge", "data-verdict": verdict }, label);
}

/** @param {Api.ReviewedTurn} turn */
export function tellVerdict({ verdict, best }) {
  return maybe(`verdict.${verdict}.why`, { turn: best ? tellTurn(best) : "" });
}
