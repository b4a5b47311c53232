/** @file This module draws the board. */

import { h } from "../ui/dom.js";
import { tileName } from "../words/names.js";
import { joinSentences } from "../words/words.js";
import { prefersReducedMotion, tileElement } from "./tile.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Words } from "../words/words.js"
 */

const COLUMNS = 7;
const ROWS = 6;

/**
 * @typedef {object} Highlights These are the marks that show a player's choice on the board.
 * @property {number[]} [legal] The columns that may be chosen.
 * @property {number[]} [picked] The columns chosen for a swap.
 * @property {number[]} [hinted] The columns that a hint suggests.
 * @property {{tile: Api.Tile, column: number} | null} [pendingDrop] A drop that has been sent and
 *   is not confirmed yet.
 */

/**
 * A BoardView draws the columns and their tiles.
 *
 * A tile keeps its element, so a push or a swap is just a change of position.
 */
export class BoardView {
  /** @type {Map<string, HTMLElement>} */
  #tiles = new Map();
  #cells = h("div", { class: "cells" });
  /** @type {Api.Tile[][]} */
  #stacks = [];
  /** @type {string[]} */
  #labels = [];
  /** @type {HTMLElement | null} */
  #pendingTile = null;

  /**
   * @param {Words} words
   * @param {(column: number) => void} [onColumn] Without it, the board is only to look at.
   */
  constructor(words, onColumn) {
    this.words = words;
    this.columns = Array.from({ length: COLUMNS }, (_, column) =>
      onColumn
        ? h("button", { class: "column", type: "button", onclick: () => onColumn(column) }, column)
        : h("span", { class: "column", role: "img" }, column),
    );
    this.element = h(
      "div",
      { class: "board", role: "group", "aria-label": this.words.t("board") },
      this.#cells,
      this.columns,
    );
  }

  /**
   * Draw these tiles, with the winning line and the latest moves marked, and clear the highlights.
   * @param {{board: Api.Tile[][], line: Api.Line | null, latest?: string[], swapped?: number[]}} _
   */
  show({ board, line, latest = [], swapped = [] }, animate = false) {
    const winning = new Set(line?.cells.map(({ column, row }) => board[column][row].code));
    const removed = new Map(this.#tiles);
    board.forEach((stack, column) => {
      stack.forEach((tile, row) => {
        const element = this.#tiles.get(tile.code) ?? tileElement(tile);
        setCell(element, column, row);
        element.classList.toggle("winning", winning.has(tile.code));
        element.classList.toggle("latest", latest.includes(tile.code));
        if (!removed.delete(tile.code)) this.#addTile(tile.code, element, animate ? ROWS - row : 0);
      });
      const names = stack.map((tile) =>
        winning.has(tile.code)
          ? this.words.t("board.in_line", { tile: tileName(this.words, tile) })
          : tileName(this.words, tile),
      );
      this.columns[column].classList.toggle("swapped", swapped.includes(column));
      this.#labels[column] = this.words.t(
        swapped.includes(column) ? "board.swapped" : "board.column",
        {
          column,
          tiles: this.words.formatList(names) || this.words.t("board.empty"),
        },
      );
    });
    for (const [code, element] of removed) this.#removeTile(code, element, animate);
    this.#stacks = board;
    this.element.classList.toggle("won", winning.size > 0);
    this.highlight({});
  }

  /**
   * Replace the highlights on the columns, and the preview of a drop that has been sent.
   * @param {Highlights} offer
   */
  highlight({ legal = [], picked = [], hinted = [], pendingDrop }) {
    this.element.classList.toggle("choosing", legal.length > 0);
    this.columns.forEach((element, column) => {
      element.classList.toggle("legal", legal.includes(column));
      element.classList.toggle("picked", picked.includes(column));
      element.classList.toggle("hinted", hinted.includes(column));
      element.ariaPressed = picked.includes(column) ? "true" : null;
      element.ariaLabel = joinSentences(
        legal.includes(column) && this.words.t("board.playable"),
        this.#labels[column],
      );
    });
    this.#pendingTile?.remove();
    if (!pendingDrop) return;
    this.#pendingTile = this.#cells.appendChild(tileElement(pendingDrop.tile));
    this.#pendingTile.classList.add("coming");
    setCell(
      this.#pendingTile,
      pendingDrop.column,
      Math.min(ROWS - 1, this.#stacks[pendingDrop.column].length),
    );
  }

  /** How many rows at the top have no tile in any column. */
  get emptyRows() {
    return ROWS - Math.max(0, ...this.#stacks.map((stack) => stack.length));
  }

  /**
   * Return the column at this point of the window, or null if there is none.
   *
   * A point just over the board counts too, since that is where a real tile would be let go.
   * @type {(x: number, y: number) => number | null}
   */
  columnAt(x, y) {
    const index = this.columns.findIndex((column) => {
      const { left, right, top, bottom, width } = column.getBoundingClientRect();
      return left <= x && x < right && top - width <= y && y < bottom;
    });
    return index < 0 ? null : index;
  }

  /**
   * Mark the column that a dragged tile is over, or none.
   * @param {number | null} aimed
   */
  aimAt(aimed) {
    this.columns.forEach((element, column) => element.classList.toggle("aimed", column === aimed));
  }

  /**
   * Put a tile's element on the board, and animate its fall through this many rows.
   * @type {(code: string, element: HTMLElement, rowsToFall: number) => void}
   */
  #addTile(code, element, rowsToFall) {
    this.#tiles.set(code, element);
    this.#cells.append(element);
    if (!rowsToFall || prefersReducedMotion()) return;
    const fall = [
      { transform: `translateY(${-111 * rowsToFall}%)`, easing: "ease-in" },
      { transform: "none", offset: 0.75 },
      { transform: "translateY(-8%)" },
      { transform: "none" },
    ];
    element.animate(fall, { duration: 480, id: "drop" });
  }

  /**
   * Take a tile's element off the board, with `animate` by sliding it out at the bottom.
   * @type {(code: string, element: HTMLElement, animate: boolean) => void}
   */
  #removeTile(code, element, animate) {
    this.#tiles.delete(code);
    if (!animate || prefersReducedMotion()) return element.remove();
    const animation = element.animate(
      { transform: "translateY(130%)", opacity: 0 },
      { duration: 400, id: "push" },
    );
    animation.onfinish = () => element.remove();
  }
}

/** @type {(element: HTMLElement, column: number, row: number) => void} */
function setCell(element, column, row) {
  element.style.setProperty("--column", String(column));
  element.style.setProperty("--row", String(row));
}
