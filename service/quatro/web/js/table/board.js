// The rack. A tile keeps its element, so a push or a swap is just a change of position.

import { h } from "../ui/dom.js";
import { tileName } from "../words/names.js";
import { list, sentences, t } from "../words/words.js";
import { calm, tileElement } from "./tile.js";

const COLUMNS = 7;
const ROWS = 6;

/**
 * @typedef {object} Offer
 * @property {number[]} [legal] The columns that may be chosen.
 * @property {number[]} [picked]
 * @property {number[]} [hinted]
 * @property {{tile: Api.Tile, column: number} | null} [coming] A drop that is on its way.
 */

export class Board {
  /** @type {Map<string, HTMLElement>} */
  #tiles = new Map();
  #cells = h("div", { class: "cells" });
  /** @type {Api.Tile[][]} */
  #stacks = [];
  /** @type {string[]} */
  #labels = [];
  /** @type {HTMLElement | null} */
  #coming = null;

  /** @param {(column: number) => void} [onColumn] Without it, the board is only to look at. */
  constructor(onColumn) {
    this.columns = Array.from({ length: COLUMNS }, (_, column) =>
      onColumn
        ? h("button", { class: "column", type: "button", onclick: () => onColumn(column) }, column)
        : h("span", { class: "column", role: "img" }, column),
    );
    this.element = h(
      "div",
      { class: "board", role: "group", "aria-label": t("board") },
      this.#cells,
      this.columns,
    );
  }

  /** @param {{board: Api.Tile[][], line: Api.Line | null, latest?: string[], swapped?: number[]}} _ */
  show({ board, line, latest = [], swapped = [] }, moving = false) {
    const winning = new Set(line?.cells.map(({ column, row }) => board[column][row].code));
    const gone = new Map(this.#tiles);
    board.forEach((stack, column) => {
      stack.forEach((tile, row) => {
        const element = this.#tiles.get(tile.code) ?? tileElement(tile);
        place(element, column, row);
        element.classList.toggle("winning", winning.has(tile.code));
        element.classList.toggle("latest", latest.includes(tile.code));
        if (!gone.delete(tile.code)) this.#add(tile.code, element, moving ? ROWS - row : 0);
      });
      const names = stack.map((tile) =>
        winning.has(tile.code) ? t("board.in_line", { tile: tileName(tile) }) : tileName(tile),
      );
      this.columns[column].classList.toggle("swapped", swapped.includes(column));
      this.#labels[column] = t(swapped.includes(column) ? "board.swapped" : "board.column", {
        column,
        tiles: list(names) || t("board.empty"),
      });
    });
    for (const [code, element] of gone) this.#remove(code, element, moving);
    this.#stacks = board;
    this.element.classList.toggle("won", winning.size > 0);
    this.offer({});
  }

  /** @param {Offer} offer */
  offer({ legal = [], picked = [], hinted = [], coming }) {
    this.element.classList.toggle("choosing", legal.length > 0);
    this.columns.forEach((element, column) => {
      element.classList.toggle("legal", legal.includes(column));
      element.classList.toggle("picked", picked.includes(column));
      element.classList.toggle("hinted", hinted.includes(column));
      element.ariaPressed = picked.includes(column) ? "true" : null;
      element.ariaLabel = sentences(
        legal.includes(column) && t("board.playable"),
        this.#labels[column],
      );
    });
    this.#coming?.remove();
    if (!coming) return;
    this.#coming = this.#cells.appendChild(tileElement(coming.tile));
    this.#coming.classList.add("coming");
    place(this.#coming, coming.column, Math.min(ROWS - 1, this.#stacks[coming.column].length));
  }

  /** @type {(code: string, element: HTMLElement, rowsToFall: number) => void} */
  #add(code, element, rowsToFall) {
    this.#tiles.set(code, element);
    this.#cells.append(element);
    if (!rowsToFall || calm()) return;
    const fall = [
      { transform: `translateY(${-111 * rowsToFall}%)`, easing: "ease-in" },
      { transform: "none", offset: 0.75 },
      { transform: "translateY(-8%)" },
      { transform: "none" },
    ];
    element.animate(fall, { duration: 480, id: "drop" });
  }

  /** @type {(code: string, element: HTMLElement, moving: boolean) => void} */
  #remove(code, element, moving) {
    this.#tiles.delete(code);
    if (!moving || calm()) return element.remove();
    const out = element.animate(
      { transform: "translateY(130%)", opacity: 0 },
      { duration: 400, id: "push" },
    );
    out.onfinish = () => element.remove();
  }
}

/** @type {(element: HTMLElement, column: number, row: number) => void} */
function place(element, column, row) {
  element.style.setProperty("--column", String(column));
  element.style.setProperty("--row", String(row));
}
