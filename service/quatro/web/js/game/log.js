// All that has happened in a game, in sentences.

import { h } from "../ui/dom.js";
import { panel } from "../ui/parts.js";
import { t } from "../words/words.js";

const MOST_LATEST = 4;

export class Log {
  /** @type {string[]} */
  #latest = [];
  /** @type {string | null} */
  #kept = null;
  #list = h("ol", { class: "log", tabindex: 0, "aria-label": t("moves") });
  element = panel(t("moves"), this.#list);

  /** What to show above the board, oldest first, and how many of those lines must show. */
  get news() {
    const last = this.#latest.slice(-1);
    if (this.#kept) return { lines: [...new Set([this.#kept, ...last])], least: 2 };
    return { lines: this.#latest, least: 1 };
  }

  /** @type {(beat: Api.Event[], sentences: string[], you: number | null) => void} */
  add([first], sentences, you) {
    if (!sentences.length) return;
    const line = sentences.join(" ");
    this.#latest = [...this.#latest, line].slice(-MOST_LATEST);
    // Your exchange leaves no trace on the board, so it stays in sight until you move again.
    const isYours = "seat" in first && first.seat === you;
    if (isYours || first.type === "round_started") {
      this.#kept = first.type === "exchanged" ? line : null;
    }
    // Newest first, so that it needs no scrolling.
    this.#list.prepend(h("li", {}, line));
  }
}
