/** @file This module fetches and words the service's verdict on each turn of a finished game. */

import { h } from "../../sdk/src/ui/dom.js";
import { softText } from "../../sdk/src/ui/parts.js";
import { describeTurn } from "../../sdk/src/words/story.js";
import { api } from "../api.js";
import { message } from "../ui/message.js";
import { foldout } from "../ui/parts.js";
import { t, textIfKnown, words } from "../words/words.js";

/**
 * A Review holds the verdicts on a game's turns. A round's verdicts are fetched when it is first
 * looked at.
 */
export class Review {
  /**
   * The reviewed turns, by the version of each turn's first move.
   * @type {Map<number, Api.ReviewedTurn>}
   */
  #turns = new Map();
  /** @type {Set<number>} */
  #requestedRounds = new Set();
  /** @type {Set<number>} */
  loadedRounds = new Set();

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

  /**
   * Fetch a round's verdicts and call `onLoad`, unless they have been asked for already.
   * @param {number} round
   */
  async loadRound(round) {
    if (this.#requestedRounds.has(round)) return;
    this.#requestedRounds.add(round);
    try {
      const { turns } = await api().games.review(this.id, { round, signal: this.signal });
      for (const turn of turns) this.#turns.set(turn.version, turn);
      this.loadedRounds.add(round);
      this.onLoad();
    } catch (error) {
      message.showError(error);
    }
  }

  /**
   * Return the reviewed turn that a step belongs to, if the step is a move and its round is loaded.
   * @param {import("./steps.js").Step} step
   */
  turnAt({ turn }) {
    return turn === null ? undefined : this.#turns.get(turn);
  }

  /**
   * Return the index of the last step of the turn that lost a round, or -1 if no turn did.
   *
   * That turn either handed over the win or missed one.
   * @type {(steps: import("./steps.js").Step[], round: number, winner?: number | null) => number}
   */
  findLosingStep(steps, round, winner = null) {
    return steps.findLastIndex((step) => {
      const turn = step.round === round && winner !== null && this.turnAt(step);
      return turn && turn.seat !== winner && ["losing", "missed_win"].includes(turn.verdict);
    });
  }
}

/** Return a folded explanation of what the verdicts mean. */
export function verdictLegend() {
  const items = /** @type {const} */ (["missed_win", "losing", "cornered", "risky", "sound"]).map(
    (verdict) => h("p", {}, verdictBadge(verdict), " ", t(`verdict.${verdict}.help`)),
  );
  return foldout(t("verdict.help"), [...items, softText(t("verdict.depth"))]);
}

/** @param {string} verdict */
export function verdictBadge(verdict) {
  const label = textIfKnown(`verdict.${verdict}`);
  return label && h("span", { class: "badge", "data-verdict": verdict }, label);
}

/**
 * Return a sentence on what was wrong with a turn and what was better, or undefined for a sound
 * turn.
 * @param {Api.ReviewedTurn} turn
 */
export function describeVerdict({ verdict, best }) {
  return textIfKnown(`verdict.${verdict}.why`, { turn: best ? describeTurn(words, best) : "" });
}
