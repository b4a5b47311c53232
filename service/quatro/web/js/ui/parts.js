// Small pieces that most screens use.

import { h } from "./dom.js";
import { action } from "./notice.js";

/** @import { Child } from "./dom.js" */

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const panel = (title, ...children) =>
  h("section", { class: "panel" }, h("h2", {}, title), ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const row = (...children) => h("div", { class: "row" }, ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const stack = (...children) => h("div", { class: "stack" }, ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const columns = (...children) => h("div", { class: "columns" }, ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const aside = (...children) => h("p", { class: "soft" }, ...children);

/** @type {(title: string, content: Child, kind?: string) => HTMLElement} */
export const foldout = (title, content, kind) =>
  h("details", { class: kind }, h("summary", {}, title), content);

/** @param {string} text */
export const badge = (text) => h("span", { class: "badge" }, text);

/** @type {(label: string, handler: () => unknown, kind?: string) => HTMLButtonElement} */
export function button(label, handler, kind) {
  return h("button", { type: "button", class: kind, onclick: action(handler) }, label);
}

/** @type {(label: string, href: string, kind?: string) => HTMLElement} */
export const linkButton = (label, href, kind = "") =>
  h("a", { class: `button ${kind}`, href }, label);

/**
 * A screen's heading, which is also the tab's title.
 * @param {string} text
 */
export function heading(text) {
  document.title = `${text} · Quatro`;
  return h("h1", {}, h("bdi", {}, text));
}

/**
 * A table that scrolls sideways by itself, if it must. The second cell of a row is its name.
 * @type {(label: string, heads: Child[], rows: Child[][]) => HTMLElement}
 */
export function dataTable(label, heads, rows) {
  const naming = 1;
  /** @type {(content: Child, index: number) => HTMLElement} */
  const head = (content, index) =>
    h("th", { scope: "col", class: index === naming && "name" }, content);
  /** @type {(content: Child, index: number) => HTMLElement} */
  const cell = (content, index) =>
    index === naming ? h("th", { scope: "row", class: "name" }, content) : h("td", {}, content);
  const body = h(
    "tbody",
    {},
    rows.map((cells) => h("tr", {}, cells.map(cell))),
  );
  const table = h("table", {}, h("thead", {}, h("tr", {}, heads.map(head))), body);
  return h("div", { class: "scrolls", role: "group", tabindex: 0, "aria-label": label }, table);
}
