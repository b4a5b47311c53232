/** @file This module builds the small pieces that most screens use. */

import { h } from "./dom.js";
import { guardHandler } from "./message.js";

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

/**
 * Return a paragraph in the muted colour, for help and other secondary text.
 * @type {(...children: Child[]) => HTMLElement}
 */
export const softText = (...children) => h("p", { class: "soft" }, ...children);

/**
 * Return a section that is folded away under its title until it is opened.
 * @type {(title: string, content: Child, className?: string) => HTMLElement}
 */
export const foldout = (title, content, className) =>
  h("details", { class: className }, h("summary", {}, title), content);

/** @param {string} text */
export const badge = (text) => h("span", { class: "badge" }, text);

/**
 * Return a button whose handler runs once at a time, and has its errors shown.
 * @type {(label: string, handler: () => unknown, className?: string) => HTMLButtonElement}
 */
export function button(label, handler, className) {
  return h("button", { type: "button", class: className, onclick: guardHandler(handler) }, label);
}

/**
 * Return a link that looks like a button.
 * @type {(label: string, href: string, className?: string) => HTMLElement}
 */
export const linkButton = (label, href, className = "") =>
  h("a", { class: `button ${className}`, href }, label);

/**
 * Return a screen's heading, and also make its text the tab's title.
 * @param {string} text
 */
export function screenHeading(text) {
  document.title = `${text} · Quatro`;
  return h("h1", {}, h("bdi", {}, text));
}

/**
 * Return a table that scrolls sideways by itself if it must. The second cell of a row is that row's
 * header.
 * @type {(label: string, headers: Child[], rows: Child[][]) => HTMLElement}
 */
export function dataTable(label, headers, rows) {
  const nameColumn = 1;
  /** @type {(content: Child, index: number) => HTMLElement} */
  const headerCell = (content, index) =>
    h("th", { scope: "col", class: index === nameColumn && "name" }, content);
  /** @type {(content: Child, index: number) => HTMLElement} */
  const cell = (content, index) =>
    index === nameColumn ? h("th", { scope: "row", class: "name" }, content) : h("td", {}, content);
  const body = h(
    "tbody",
    {},
    rows.map((cells) => h("tr", {}, cells.map(cell))),
  );
  const table = h("table", {}, h("thead", {}, h("tr", {}, headers.map(headerCell))), body);
  return h("div", { class: "scrolls", role: "group", tabindex: 0, "aria-label": label }, table);
}
