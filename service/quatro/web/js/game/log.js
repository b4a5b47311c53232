// All that has happened in a game, in sentences.

import { h } from "../ui/dom.js";
import { panel } from "../ui/parts.js";
import { t } from "../words/words.js";

const MOST_LATEST = 12; // three other players' turns, at their longest, and your own

export class Log {
  /** @type {string[]} Of this round. */
  #latest = [];
  #sinceYourMove = 0;
  #list = h("ol", { class: "log", tabindex: 0, "aria-label": t("moves") });
  element = panel(t("moves"), this.#list);

  /** What to show above the board, oldest first, and how many of those lines must show. */
  get news() {
    return { lines: this.#latest, least: Math.max(1, this.#sinceYourMove) };
  }

  /** @type {(beat: Api.Event[], sentences: string[], player: number | null) => void} */
  add([first], sentences, player) {
    if (!sentences.length) return;
    const line = sentences.join(" ");
    const isNewRound = first.type === "round_started";
    this.#latest = [...(isNewRound ? [] : this.#latest), line].slice(-MOST_LATEST);
    const isYours = "seat" in first && first.seat === player;
    if (player === null || isNewRound) this.#sinceYourMove = 0;
    // Your exchange leaves no trace on the board, so it stays in sight until you move again.
    else if (isYours) this.#sinceYourMove = first.type === "exchanged" ? 1 : 0;
    else this.#sinceYourMove += 1;
    // Newest first, so that it needs no scrolling.
    this.#list.prepend(h("li", {}, line));
  }
}
