/** @file This module lists all that has happened in a game, in sentences. */

import { h } from "../ui/dom.js";
import { panel } from "../ui/parts.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Words } from "../words/words.js"
 */

/** This is enough for three other players' longest turns and the viewer's own. */
const MAX_RECENT_LINES = 12;

/**
 * A GameLog is the panel that lists a game's moves. It also keeps the latest lines for the caption.
 */
export class GameLog {
  /**
   * The latest lines of this round, oldest first.
   * @type {string[]}
   */
  #recentLines = [];
  #linesSinceOwnMove = 0;
  #list;

  /** @param {Words} words */
  constructor(words) {
    this.#list = h("ol", { class: "log", tabindex: 0, "aria-label": words.t("moves") });
    this.element = panel(words.t("moves"), this.#list);
  }

  /** The lines to show above the board, oldest first, and how many of the last ones must show. */
  get recent() {
    return { lines: this.#recentLines, minLines: Math.max(1, this.#linesSinceOwnMove) };
  }

  /**
   * Add the sentences for a group of events as one line. `ownSeat` is null if the viewer is not
   * playing.
   * @type {(group: Api.Event[], sentences: string[], ownSeat: number | null) => void}
   */
  add([first], sentences, ownSeat) {
    if (!sentences.length) return;
    const line = sentences.join(" ");
    const isNewRound = first.type === "round_started";
    this.#recentLines = [...(isNewRound ? [] : this.#recentLines), line].slice(-MAX_RECENT_LINES);
    const isOwnMove = "seat" in first && first.seat === ownSeat;
    if (ownSeat === null || isNewRound) this.#linesSinceOwnMove = 0;
    // The viewer's exchange leaves no trace on the board, so its line stays until they move again.
    else if (isOwnMove) this.#linesSinceOwnMove = first.type === "exchanged" ? 1 : 0;
    else this.#linesSinceOwnMove += 1;
    // The newest line goes first, so that it can be read without scrolling.
    this.#list.prepend(h("li", {}, line));
  }
}
