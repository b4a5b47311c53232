// All that has happened in a game, in sentences.

import { h } from "../ui/dom.js";
import { panel } from "../ui/parts.js";
import { t } from "../words/words.js";

const MOST_LATEST = 4;

export class Log {
  /** @type {string[]} */
  latest = [];
  #list = h("ol", { class: "log", tabindex: 0, "aria-label": t("moves") });
  element = panel(t("moves"), this.#list);

  /** @param {string[]} sentences Of one beat. */
  add(sentences) {
    if (!sentences.length) return;
    this.latest = [...this.latest, sentences.join(" ")].slice(-MOST_LATEST);
    // Newest first, so that it needs no scrolling.
    this.#list.prepend(h("li", {}, sentences.join(" ")));
  }
}
