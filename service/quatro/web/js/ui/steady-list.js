/** @file This module has a list whose rows stay in place while it is updated. */

import { h, setChildren, setChildrenIfChanged } from "../../sdk/src/ui/dom.js";
import { softText } from "../../sdk/src/ui/parts.js";
import { connection } from "../api.js";
import { t } from "../words/words.js";
import { message } from "./message.js";
import { button, linkButton, row } from "./parts.js";

const REFRESH_SECONDS = 4;

/**
 * @typedef {object} Row A Row is a title, a line of detail and a link.
 * @property {string} key
 * @property {string} title
 * @property {string} detail
 * @property {string} label The text of the row's link.
 * @property {string} [href] A row without one is greyed.
 * @property {boolean} [urgent] True if the row waits for the viewer to act.
 * @property {string} [at] The row's time, in a list that is newest first.
 *
 * @typedef {object} RowPage
 * @property {Row[]} rows
 * @property {boolean} hasMore
 */

/**
 * A SteadyList is a list that never moves a row when it is updated, so that a click lands where it
 * was aimed.
 *
 * A row that is gone is greyed in its place, and a new row goes last, until Refresh is pressed.
 */
export class SteadyList {
  /** @type {Map<string, {row: Row, element: HTMLElement}>} */
  #shown = new Map();
  #list = h("ul", { class: "rows" });
  #moreButton = button(t("more"), () => this.#showMore());
  #refreshButton = button(t("refresh"), () => this.update({ afresh: true }));
  #loadCount = 0;

  /**
   * @param {object} options
   * @param {(count: number) => Promise<RowPage>} options.load This loads the first `count` rows.
   * @param {string} options.empty The text to show when there is no row.
   * @param {number} [options.step] How many rows show at first, and how many More adds.
   */
  constructor({ load, empty, step = 8 }) {
    this.load = load;
    this.step = this.maxRows = step;
    this.empty = softText(empty);
    this.empty.hidden = this.#moreButton.hidden = this.#refreshButton.hidden = true;
    this.element = h(
      "div",
      { class: "steady" },
      this.#list,
      this.empty,
      row(this.#moreButton, this.#refreshButton),
    );
  }

  /**
   * Update the list every few seconds while it is visible, until the signal aborts.
   * @param {AbortSignal} signal
   */
  async keepFresh(signal) {
    for (;;) {
      await connection.pauseUntilVisible(REFRESH_SECONDS, signal);
      if (!this.element.hidden) await this.update().catch((error) => message.showError(error));
    }
  }

  /** Load the rows and draw them in their old places or, with `afresh`, in their true order. */
  async update({ afresh = false } = {}) {
    const loadNumber = (this.#loadCount += 1);
    // An update loads twice as many rows, to find again those that newer ones have pushed down.
    const { rows, hasMore } = await this.load(this.#shown.size ? 2 * this.maxRows : this.maxRows);
    if (afresh) {
      this.#shown.clear();
      setChildren(this.#list);
    } else if (loadNumber !== this.#loadCount) return;
    const loadedByKey = new Map(rows.map((each) => [each.key, each]));
    for (const [index, each] of rows.entries()) {
      // A row that waits for the viewer must not hide behind More.
      if (this.#shown.size < this.maxRows || (each.urgent && index < this.maxRows)) {
        this.#addRow(each);
      }
    }
    for (const [key, shown] of this.#shown) {
      const isFurtherDown = hasMore && (shown.row.at ?? "") < (rows.at(-1)?.at ?? "");
      const gone = { ...shown.row, href: undefined, label: t("gone"), urgent: false };
      shown.row = loadedByKey.get(key) ?? (isFurtherDown ? shown.row : gone);
      drawRow(shown.element, shown.row);
    }
    const isStale = [...this.#shown.keys()].some((key, index) => rows[index]?.key !== key);
    this.#refreshButton.hidden = !isStale;
    this.#moreButton.hidden = !hasMore && rows.every(({ key }) => this.#shown.has(key));
    this.empty.hidden = this.#shown.size > 0;
  }

  /** @param {Row} added */
  #addRow(added) {
    if (this.#shown.has(added.key)) return;
    const element = this.#list.appendChild(h("li"));
    this.#shown.set(added.key, { row: added, element });
  }

  #showMore() {
    this.maxRows = Math.max(this.maxRows, this.#shown.size) + this.step;
    return this.update();
  }
}

/** @type {(element: HTMLElement, row: Row) => void} */
function drawRow(element, { title, detail, label, href, urgent }) {
  element.classList.toggle("gone", !href);
  setChildrenIfChanged(element, [title, detail, label, href, urgent], () => [
    h("div", {}, h("strong", {}, h("bdi", {}, title)), h("small", {}, detail)),
    href
      ? linkButton(label, href, urgent ? "primary" : "")
      : label && h("span", { class: "button" }, label),
  ]);
}
