/**
 * @file This module shows a line of text over the board's empty top rows, where it takes no room
 * from the game and does not stop play.
 */

import { h } from "../ui/dom.js";

/** The banner covers two rows, and goes before a tile can land under it. */
const MIN_EMPTY_ROWS = 3;

/** A Banner tells a newcomer the goal, or keeps the last round's result in sight. */
export class Banner {
  /** @type {HTMLElement | null} */
  #element = null;
  #tableView;

  /** @param {import("../table/view.js").TableView} tableView */
  constructor(tableView) {
    this.#tableView = tableView;
  }

  /** @type {(kind: "goal" | "recap", ...content: import("../ui/dom.js").Child[]) => void} */
  show(kind, ...content) {
    this.hide();
    this.#element = h("div", { class: `banner ${kind}`, role: "note" }, ...content);
    this.#tableView.board.element.after(this.#element);
  }

  hide() {
    this.#element?.remove();
    this.#element = null;
  }

  /** Hide the banner if the tiles have come near it, or if a line has ended the round. */
  makeWay() {
    const { board } = this.#tableView;
    if (board.emptyRows < MIN_EMPTY_ROWS || board.element.matches(".won")) this.hide();
  }
}
