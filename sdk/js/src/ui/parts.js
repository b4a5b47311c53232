/** @file This module builds the small pieces that a game's screen is made of. */

import { h } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const panel = (title, ...children) =>
  h("section", { class: "panel" }, h("h2", {}, title), ...children);

/**
 * Return a paragraph in the muted colour, for help and other secondary text.
 * @type {(...children: Child[]) => HTMLElement}
 */
export const softText = (...children) => h("p", { class: "soft" }, ...children);

/** @param {string} text */
export const badge = (text) => h("span", { class: "badge" }, text);

/**
 * Return a button. If its handler can fail or take time, wrap that in a MessageLine's `guard`.
 * @type {(label: string, onclick: () => unknown, className?: string) => HTMLButtonElement}
 */
export const plainButton = (label, onclick, className) =>
  h("button", { type: "button", class: className, onclick }, label);
