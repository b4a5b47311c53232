// The service's verdict on each turn. A round's are fetched when it is first looked at.

import { get } from "../api.js";
import { h } from "../ui/dom.js";
import { showError } from "../ui/message.js";
import { foldout, softText } from "../ui/parts.js";
import { describeTurn } from "../words/story.js";
import { t, textIfKnown } from "../words/words.js";

export class Review {
  /** @type {Map<number, Api.ReviewedTurn>} By the version of the turn's first move. */
  #turns = new Map();
  /** @type {Set<number>} */
  #requestedRounds = new Set();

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
  async loadRound(round) {
    if (this.#requestedRounds.has(round)) return;
    this.#requestedRounds.add(round);
    try {
      const request = { path: { id: this.id }, query: { round }, signal: this.signal };
      const { turns } = await get("/v1/games/{id}/review", request);
      for (const turn of turns) this.#turns.set(turn.version, turn);
      this.onLoad();
    } catch (error) {
      showError(error);
    }
  }

  /** @param {import("./steps.js").Step} step */
  turnAt({ turn }) {
    return turn === null ? undefined : this.#turns.get(turn);
  }

  /**
   * The last step of the turn that lost a round: it handed over the win, or else missed one.
   * @type {(steps: import("./steps.js").Step[], round: number, winner?: number | null) => number}
   */
  findLosingStep(steps, round, winner = null) {
    return steps.findLastIndex((step) => {
      const turn = step.round === round && winner !== null && this.turnAt(step);
      return turn && turn.seat !== winner && ["losing", "missed_win"].includes(turn.verdict);
    });
  }
}

export function verdictLegend() {
  const items = /** @type {const} */ (["missed_win", "losing", "risky", "sound"]).map((verdict) =>
    h("p", {}, verdictBadge(verdict), " ", t(`verdict.${verdict}.help`)),
  );
  return foldout(t("verdict.help"), [...items, softText(t("verdict.depth"))]);
}

/** @param {string} verdict */
export function verdictBadge(verdict) {
  const label = textIfKnown(`verdict.${verdict}`);
  return label && h("span", { class: "badge", "data-verdict": verdict }, label);
}

/** @param {Api.ReviewedTurn} turn */
export function describeVerdict({ verdict, best }) {
  return textIfKnown(`verdict.${verdict}.why`, { turn: best ? describeTurn(best) : "" });
}
