// The card that stays on every screen until it is dealt with. One shows at a time.

import { facts, language } from "../words/words.js";
import { h, refill } from "./dom.js";
import { row } from "./parts.js";

/**
 * @typedef {object} Card
 * @property {string} key
 * @property {string} text
 * @property {string} [detail]
 * @property {HTMLElement[]} buttons
 * @property {boolean} [isQuiet] It stays out of the tab's title.
 */

const element = /** @type {HTMLElement} */ (document.querySelector("#card"));
/** @type {() => Card | undefined} */
let source = () => undefined;
let [screenTitle, call] = [document.title, ""];

/** @param {typeof source} mostPressing */
export function showCardsFrom(mostPressing) {
  source = mostPressing;
}

export function drawCard() {
  const card = source();
  refill(element, [card?.key, language], () => {
    if (!card) return null;
    const detail = card.detail && h("small", {}, card.detail);
    return [h("p", {}, card.text, detail), row(card.buttons)];
  });
  call = card && !card.isQuiet ? `● ${card.text}` : "";
  drawTitle(titles.takeRecords());
}

// Screens set the title as they please, and the card's words go before it.
const titles = new MutationObserver(drawTitle);
titles.observe(/** @type {Node} */ (document.querySelector("title")), { childList: true });

/** @param {MutationRecord[]} changes */
function drawTitle(changes) {
  if (changes.length) screenTitle = document.title;
  document.title = facts(call, screenTitle);
  titles.takeRecords();
}
