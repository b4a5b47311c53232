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
  #captionRoom = h("div", { class: "caption-room" }, this.#caption);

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
    const play = h("div", { class: "play" }, status, this.#captionRoom, this.rack, this.below);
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
   * During play, a long caption hangs over the board's empty rows, so the board keeps its size.
   * If those are too few, it takes a little room from the board, and then it scrolls.
   * @type {(lines: string[], minLines?: number) => void}
   */
  setCaption(lines, minLines = 1) {
    const [caption, room] = [this.#caption, this.#captionRoom];
    setChildrenIfChanged(caption, [lines, caption.offsetWidth], () =>
      lines.map((line) => h("p", {}, line)),
    );
    const leastPixels = parseFloat(getComputedStyle(caption).minHeight) + 1;
    while (caption.children.length > minLines && caption.scrollHeight > leastPixels)
      caption.firstChild?.remove();
    const freeRows = this.rack.querySelector(".banner") ? 0 : this.board.emptyRows;
    const freePixels = freeRows * this.board.columns[0].offsetWidth;
    room.style.setProperty("--free", `${freePixels}px`);
    if (caption.scrollHeight > room.offsetHeight + freePixels + 1) {
      room.style.setProperty("--grown", `${caption.scrollHeight - freePixels}px`);
    }
    caption.classList.toggle("hanging", caption.offsetHeight > room.offsetHeight + 1);
    caption.scrollTop = caption.scrollHeight;
    caption.tabIndex = caption.scrollTop > 0 ? 0 : -1;
  }

  /**
   * Give the board back any room that the caption took.
   *
   * That waits for this call, or the board would move while a column is being aimed at.
   */
  shrinkCaption() {
    this.#captionRoom.style.removeProperty("--grown");
  }
}
