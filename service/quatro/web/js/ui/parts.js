/** @file This module builds the small pieces that most screens use. */

import { h } from "../../sdk/src/ui/dom.js";
import { plainButton } from "../../sdk/src/ui/parts.js";
import { message } from "./message.js";

/** @import { Child } from "../../sdk/src/ui/dom.js" */

/** @type {(...children: Child[]) => HTMLElement} */
export const row = (...children) => h("div", { class: "row" }, ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const stack = (...children) => h("div", { class: "stack" }, ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const columns = (...children) => h("div", { class: "columns" }, ...children);

/**
 * Return a section that is folded away under its title until it is opened.
 * @type {(title: string, content: Child, className?: string) => HTMLElement}
 */
export const foldout = (title, content, className) =>
  h("details", { class: className }, h("summary", {}, title), content);

/**
 * Return a button whose handler runs once at a time, and has its errors shown.
 * @type {(label: string, handler: () => unknown, className?: string) => HTMLButtonElement}
 */
export function button(label, handler, className) {
  return plainButton(label, message.guard(handler), className);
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
