/** @file This module draws one tile. */

import { h } from "../ui/dom.js";

/** @import * as Api from "../../types/models.js" */

/** @type {Record<string, string>} */
const ACTION_SIGNS = { swap: "⇄", push: "↓", minus_two: "−2" };

export const prefersReducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** @param {Api.Tile} tile */
export function tileElement({ code, color, number, action }) {
  const sign = action && h("span", { class: "action", "data-sign": ACTION_SIGNS[action] });
  return h(
    "span",
    { class: `tile ${color}`, "data-code": code, "aria-hidden": "true" },
    number,
    sign,
  );
}

/**
 * Put a copy of a tile just over it, where it can move freely, and return the copy.
 * @param {Element} element
 * @param {HTMLElement} table The copy is put in this, where it keeps its styles.
 */
export function floatingCopy(element, table) {
  const { left, top, width } = element.getBoundingClientRect();
  const copy = /** @type {HTMLElement} */ (element.cloneNode(true));
  copy.classList.add("flying");
  const origin = table.getBoundingClientRect();
  Object.assign(copy.style, { left: `${left - origin.left}px`, top: `${top - origin.top}px` });
  copy.style.setProperty("--cell", `${width / 0.9}px`);
  return table.appendChild(copy);
}

/**
 * Show a tile being taken from a hand. A copy flies off, so that play need not wait for the
 * animation.
 * @type {(element: Element, table: HTMLElement) => void}
 */
export function animateFlyingAway(element, table) {
  if (prefersReducedMotion() || !element.clientWidth) return;
  const copy = floatingCopy(element, table);
  const away = { transform: "translateY(-48px) rotate(40deg) scale(1.4)", opacity: 0 };
  const flight = copy.animate(away, { duration: 800, easing: "ease-in", id: "minus-two" });
  flight.onfinish = () => copy.remove();
}
