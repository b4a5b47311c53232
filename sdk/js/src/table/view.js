/** @file This module draws the table, as both a live game and a replay show it. */

import { h, setChildren, setChildrenIfChanged, setText } from "../ui/dom.js";
import { describeEvent } from "../words/story.js";
import { BoardView } from "./board.js";
import { seatRows } from "./seats.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Words } from "../words/words.js"
 * @import { TableState } from "./state.js"
 */

/**
 * Apply a group of events to the table, and return the sentences that describe them.
 * @type {(table: TableState, group: Api.Event[]) => string[]}
 */
export function applyAndDescribe(table, group) {
  return group.flatMap((event, index) => {
    table.apply(event);
    const laterEvents = group.slice(index + 1).filter(({ version }) => version === event.version);
    return describeEvent(table, event, laterEvents) ?? [];
  });
}

/**
 * A TableView lays out the seats, the status line, the caption and the board, with room below and
 * beside them for a screen's own parts.
 */
export class TableView {
  clock = h("span", { class: "clock", role: "timer" });
  /**
   * The area under the board. On a phone, it is the last part that is in sight without scrolling.
   */
  below = h("div", { class: "below" });
  side = h("div", { class: "side stack" });
  #caption = h("div", { class: "caption", "aria-live": "polite" });

  #seatOptions;

  /**
   * @param {Words} words
   * @param {import("./seats.js").SeatOptions &
   *   {heading: "h1" | "h2", onColumn?: (column: number) => void}} options
   */
  constructor(words, { heading, onColumn, ...seatOptions }) {
    this.#seatOptions = seatOptions;
    this.status = h(heading, { tabindex: -1, "aria-live": "polite" });
    this.seats = h("ol", { class: "seats", "aria-label": words.t("players") });
    this.board = new BoardView(words, onColumn);
    this.rack = h("div", { class: "rack" }, h("div", { class: "fitted" }, this.board.element));
    const status = h("div", { class: "status" }, this.status, this.clock);
    const play = h("div", { class: "play" }, status, this.#caption, this.rack, this.below);
    this.element = h(
      "div",
      { class: "table" },
      h("div", { class: "in-sight" }, this.seats, play),
      this.side,
    );
  }

  /**
   * Draw the board and the seats as the state has them.
   * @type {(table: TableState, animate: boolean) => void}
   */
  draw(table, animate) {
    this.board.show(table, animate);
    setChildren(this.seats, seatRows(table, this.#seatOptions));
  }

  /** @param {string} text */
  setStatus(text) {
    setText(this.status, text);
  }

  /**
   * Show above the board as many of the last lines as fit, and at least `minLines` of them.
   *
   * The room that they take is not given back during play, or the board would move at every turn.
   * @type {(lines: string[], minLines?: number) => void}
   */
  setCaption(lines, minLines = 1) {
    const caption = this.#caption;
    setChildrenIfChanged(caption, lines, () => lines.map((line) => h("p", {}, line)));
    const roomPixels = parseFloat(getComputedStyle(caption).minHeight) + 1;
    while (caption.children.length > minLines && caption.offsetHeight > roomPixels)
      caption.firstChild?.remove();
    if (caption.offsetHeight > roomPixels) {
      caption.style.setProperty("--grown", `${caption.offsetHeight}px`);
    }
    caption.scrollTop = caption.scrollHeight;
    caption.tabIndex = caption.scrollTop > 0 ? 0 : -1;
  }
}
