// The rack. A tile keeps its element, so a push or a swap is just a change of position.

import { h } from "./dom.js";
import { list, t, tileName } from "./words.js";

const SIGNS = { swap: "⇄", push: "↓", minus_two: "−2" };

export const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export function tileElement(tile) {
  const sign = tile.action && h("span", { class: "action" }, SIGNS[tile.action]);
  return h("span", { class: `tile ${tile.color}`, "data-code": tile.code, "aria-hidden": "true" }, tile.number, sign);
}

export class Board {
  constructor(onColumn = null) {
    this.tiles = new Map();
    this.cells = h("div", { class: "cells" });
    this.columns = Array.from({ length: 7 }, (_, column) =>
      h("button", { class: "column", type: "button", onclick: () => onColumn?.(column) }, column),
    );
    this.element = h("div", { class: "board", role: "group", "aria-label": t("board") }, this.cells, this.columns);
    this.offer([]);
  }

  show({ board, line, latest }, moving = false) {
    const winning = new Set(line?.cells.map(({ column, row }) => board[column][row].code));
    const gone = new Map(this.tiles);
    board.forEach((stack, column) => {
      stack.forEach((tile, row) => {
        const element = this.tiles.get(tile.code) ?? tileElement(tile);
        element.style.setProperty("--column", column);
        element.style.setProperty("--row", row);
        element.classList.toggle("winning", winning.has(tile.code));
        element.classList.toggle("latest", tile.code === latest);
        if (!gone.delete(tile.code)) this.add(tile.code, element, moving && 6 - row);
      });
      const names = stack.map((tile) => tileName(tile) + (winning.has(tile.code) ? ` (${t("in_line")})` : ""));
      this.columns[column].dataset.label = t("column", { column, tiles: list(names) || t("empty") });
    });
    for (const [code, element] of gone) this.remove(code, element, moving);
    this.element.classList.toggle("won", winning.size > 0);
    this.offer([]);
  }

  // Lights the columns that may be chosen.
  offer(legal, { choosing = false, picked = null } = {}) {
    this.element.classList.toggle("choosing", choosing);
    this.columns.forEach((button, column) => {
      const playable = legal.includes(column);
      button.classList.toggle("legal", playable);
      button.classList.toggle("picked", column === picked);
      button.ariaPressed = picked === null ? null : String(column === picked);
      button.ariaLabel = `${playable ? `${t("playable")} ` : ""}${button.dataset.label ?? ""}`;
    });
  }

  add(code, element, rowsToFall) {
    this.tiles.set(code, element);
    this.cells.append(element);
    if (!rowsToFall || calm()) return;
    const fall = [{ transform: `translateY(${-111 * rowsToFall}%)`, easing: "ease-in" }, { transform: "none", offset: 0.75 }];
    element.animate([...fall, { transform: "translateY(-8%)" }, { transform: "none" }], { duration: 480, id: "drop" });
  }

  remove(code, element, moving) {
    this.tiles.delete(code);
    if (!moving || calm()) return element.remove();
    const out = element.animate({ transform: "translateY(130%)", opacity: 0 }, { duration: 400, id: "push" });
    out.onfinish = () => element.remove();
  }
}
