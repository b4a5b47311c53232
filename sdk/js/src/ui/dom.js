/**
 * @file This module builds and fills elements.
 *
 * It uses text nodes only, so a player's name can never become markup.
 */

/**
 * @typedef {Node | string | number | false | null | undefined} Leaf
 * @typedef {Leaf | (Leaf | Leaf[])[]} Child A Child is anything that can be put in an element.
 * @typedef {string | number | boolean | null | undefined | ((event: any) => unknown)} Attribute
 */

/**
 * Create an HTML element with these attributes and children.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, Attribute>} attributes A function is added as a listener, under a name
 *   like `onclick`. False and null are left out.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

/**
 * Create an SVG element with these attributes and children.
 * @type {(tag: string, attributes: Record<string, Attribute>, ...children: Child[]) => Element}
 */
export function svg(tag, attributes, ...children) {
  return populate(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/**
 * Give an element its attributes, listeners and children, and return it.
 * @type {<E extends Element>(element: E, attributes: Record<string, Attribute>,
 *   children: Child[]) =>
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

/**
 * Replace an element's children. Arrays are flattened, and false, null and "" are left out.
 * @type {(element: Element, ...children: Child[]) => void}
 */
export function setChildren(element, ...children) {
  const shown = children.flat(2).filter((child) => child || child === 0);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
}

/** @type {WeakMap<Element, string>} */
const lastKeys = new WeakMap();

/**
 * Replace an element's children with what `build` returns, unless `key` is the same as the last
 * time.
 *
 * Leaving the children alone also keeps the keyboard's focus.
 * @type {(element: Element, key: unknown, build: () => Child) => void}
 */
export function setChildrenIfChanged(element, key, build) {
  const text = JSON.stringify(key);
  if (lastKeys.get(element) === text) return;
  lastKeys.set(element, text);
  setChildren(element, build());
}

/**
 * Set an element's text, unless it has that text already.
 * @type {(element: Element, text: string) => void}
 */
export function setText(element, text) {
  // A screen reader would say the same words again if they were set again.
  if (element.textContent !== text) element.textContent = text;
}
