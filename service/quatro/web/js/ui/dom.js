// Elements are built from text nodes only, so a player's name can never become markup.

import "./gestures.js";

/**
 * @typedef {Node | string | number | false | null | undefined} Leaf
 * @typedef {Leaf | (Leaf | Leaf[])[]} Child
 * @typedef {string | number | boolean | null | undefined | ((event: any) => unknown)} Attribute
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, Attribute>} attributes A function listens, under a name like `onclick`.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

/** @type {(tag: string, attributes: Record<string, Attribute>, ...children: Child[]) => Element} */
export function svg(tag, attributes, ...children) {
  return populate(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/**
 * @type {<E extends Element>(element: E, attributes: Record<string, Attribute>, children: Child[]) =>
 *   E}
 */
function populate(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  setChildren(element, ...children);
  return element;
}

/** @type {(element: Element, ...children: Child[]) => void} */
export function setChildren(element, ...children) {
  const shown = children.flat(2).filter((child) => child || child === 0);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
}

/** @type {WeakMap<Element, string>} */
const lastKeys = new WeakMap();

/**
 * Like `fill`, but leaves the children, and so the keyboard's focus, alone while `key` is the same.
 * @type {(element: Element, key: unknown, build: () => Child) => void}
 */
export function setChildrenIfChanged(element, key, build) {
  const text = JSON.stringify(key);
  if (lastKeys.get(element) === text) return;
  lastKeys.set(element, text);
  setChildren(element, build());
}

/** @type {(element: Element, text: string) => void} */
export function setText(element, text) {
  // A screen reader would say the same words again.
  if (element.textContent !== text) element.textContent = text;
}
