// A list that keeps itself fresh and never moves a row, so that a click lands where it was aimed.
// A row that is gone is greyed in its place, and a new one goes last, until Refresh is pressed.

import { rest } from "../live/follow.js";
import { t } from "../words/words.js";
import { fill, h, refill } from "./dom.js";
import { report } from "./notice.js";
import { aside, button, linkButton, row } from "./parts.js";

const FRESH_SECONDS = 4;

/**
 * @typedef {object} Row
 * @property {string} key
 * @property {string} title
 * @property {string} detail
 * @property {string} label Of its link.
 * @property {string} [href]
 * @property {boolean} [urgent]
 * @property {string} [at] Its time, in a list that is newest first.
 *
 * @typedef {object} Loaded
 * @property {Row[]} rows
 * @property {boolean} hasMore
 */

export class SteadyList {
  /** @type {Map<string, {row: Row, element: HTMLElement}>} */
  #shown = new Map();
  #list = h("ul", { class: "rows" });
  #more = button(t("more"), () => this.#showMore());
  #refresh = button(t("refresh"), () => this.update({ afresh: true }));
  #loads = 0;

  /**
   * @param {object} options
   * @param {(count: number) => Promise<Loaded>} options.load Gives the first `count` rows.
   * @param {string} options.empty
   * @param {number} [options.step] The rows that show at first, and that More adds.
   */
  constructor({ load, empty, step = 8 }) {
    this.load = load;
    this.step = this.room = step;
    this.empty = aside(empty);
    this.empty.hidden = this.#more.hidden = this.#refresh.hidden = true;
    this.element = h(
      "div",
      { class: "steady" },
      this.#list,
      this.empty,
      row(this.#more, this.#refresh),
    );
  }

  /** @param {AbortSignal} signal */
  async keepFresh(signal) {
    for (;;) {
      await rest(FRESH_SECONDS, signal);
      if (!this.element.hidden) await this.update().catch(report);
    }
  }

  async update({ afresh = false } = {}) {
    const number = (this.#loads += 1);
    // Twice as many, to find again the rows that newer ones have pushed down.
    const { rows, hasMore } = await this.load(this.#shown.size ? 2 * this.room : this.room);
    if (afresh) {
      this.#shown.clear();
      fill(this.#list);
    } else if (number !== this.#loads) return;
    const present = new Map(rows.map((each) => [each.key, each]));
    for (const [place, each] of rows.entries()) {
      // What waits for the reader must not hide behind More.
      if (this.#shown.size < this.room || (each.urgent && place < this.room)) this.#add(each);
    }
    for (const [key, shown] of this.#shown) {
      const isFurtherDown = hasMore && (shown.row.at ?? "") < (rows.at(-1)?.at ?? "");
      const gone = { ...shown.row, href: undefined, label: t("gone"), urgent: false };
      shown.row = present.get(key) ?? (isFurtherDown ? shown.row : gone);
      drawRow(shown.element, shown.row);
    }
    const isStale = [...this.#shown.keys()].some((key, index) => rows[index]?.key !== key);
    this.#refresh.hidden = !isStale;
    this.#more.hidden = !hasMore && rows.every(({ key }) => this.#shown.has(key));
    this.empty.hidden = this.#shown.size > 0;
  }

  /** @param {Row} added */
  #add(added) {
    if (this.#shown.has(added.key)) return;
    const element = this.#list.appendChild(h("li"));
    this.#shown.set(added.key, { row: added, element });
  }

  #showMore() {
    this.room = Math.max(this.room, this.#shown.size) + this.step;
    return this.update();
  }
}

/** @type {(element: HTMLElement, row: Row) => void} */
function drawRow(element, { title, detail, label, href, urgent }) {
  element.classList.toggle("gone", !href);
  refill(element, [title, detail, label, href, urgent], () => [
    h("div", {}, h("strong", {}, h("bdi", {}, title)), h("small", {}, detail)),
    href
      ? linkButton(label, href, urgent ? "primary" : "")
      : label && h("span", { class: "button" }, label),
  ]);
}
