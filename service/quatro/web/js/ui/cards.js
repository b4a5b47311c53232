/**
 * @file This module draws the card that stays on every screen until it is dealt with. One card
 * shows at a time.
 */

import { h, setChildrenIfChanged } from "../../sdk/src/ui/dom.js";
import { joinFacts } from "../../sdk/src/words/words.js";
import { words } from "../words/words.js";
import { row } from "./parts.js";

/**
 * @typedef {object} Card
 * @property {string} key The card is drawn again only when its key changes.
 * @property {string} text
 * @property {string} [detail]
 * @property {HTMLElement[]} buttons
 * @property {boolean} [isQuiet] If true, the card's text stays out of the tab's title.
 */

const element = /** @type {HTMLElement} */ (document.querySelector("#card"));
/** @type {() => Card | undefined} */
let pickCard = () => undefined;
let [screenTitle, titlePrefix] = [document.title, ""];

/**
 * Set the function that `drawCard` asks for the card to show.
 * @param {typeof pickCard} pickMostUrgent
 */
export function setCardSource(pickMostUrgent) {
  pickCard = pickMostUrgent;
}

/** Show the most urgent card, or none, and put its text in the tab's title. */
export function drawCard() {
  const card = pickCard();
  setChildrenIfChanged(element, [card?.key, words.code], () => {
    if (!card) return null;
    const detail = card.detail && h("small", {}, card.detail);
    return [h("p", {}, card.text, detail), row(card.buttons)];
  });
  titlePrefix = card && !card.isQuiet ? `● ${card.text}` : "";
  drawTitle(titleObserver.takeRecords());
}

// Screens set the title as they please, and the card's words go before it.
const titleObserver = new MutationObserver(drawTitle);
titleObserver.observe(/** @type {Node} */ (document.querySelector("title")), { childList: true });

/**
 * Set the tab's title to the card's text and the screen's title. Any `changes` mean that a screen
 * set a new title.
 * @param {MutationRecord[]} changes
 */
function drawTitle(changes) {
  if (changes.length) screenTitle = document.title;
  document.title = joinFacts(titlePrefix, screenTitle);
  titleObserver.takeRecords();
}
