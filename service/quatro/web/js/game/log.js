// All that has happened in a game, in sentences.

import { h } from "../ui/dom.js";
import { panel } from "../ui/parts.js";
import { t } from "../words/words.js";

const MAX_RECENT_LINES = 12; // three other players' turns, at their longest, and your own

export class GameLog {
  /** @type {string[]} Of this round. */
  #recentLines = [];
  #linesSinceOwnMove = 0;
  #list = h("ol", { class: "log", tabindex: 0, "aria-label": t("moves") });
  element = panel(t("moves"), this.#list);

  /** What to show above the board, oldest first, and how many of those lines must show. */
  get recent() {
    return { lines: this.#recentLines, minLines: Math.max(1, this.#linesSinceOwnMove) };
  }

  /** @type {(group: Api.Event[], sentences: string[], ownSeat: number | null) => void} */
  add([first], sentences, ownSeat) {
    if (!sentences.length) return;
    const line = sentences.join(" ");
    const isNewRound = first.type === "round_started";
    this.#recentLines = [...(isNewRound ? [] : this.#recentLines), line].slice(-MAX_RECENT_LINES);
    const isOwnMove = "seat" in first && first.seat === ownSeat;
    if (ownSeat === null || isNewRound) this.#linesSinceOwnMove = 0;
    // Your exchange leaves no trace on the board, so it stays in sight until you move again.
    else if (isOwnMove) this.#linesSinceOwnMove = first.type === "exchanged" ? 1 : 0;
    else this.#linesSinceOwnMove += 1;
    // Newest first, so that it needs no scrolling.
    this.#list.prepend(h("li", {}, line));
  }
}
