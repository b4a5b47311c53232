/** @file This module chooses an element's language. */

import { chooseLanguage, LANGUAGES, Words } from "../words/words.js";

/**
 * Return the words for an element: in its own `lang`, or else its page's, or else the browser's.
 * @type {(element: Element) => Words}
 */
export function wordsFor(element) {
  const tags = [element.closest("[lang]")?.getAttribute("lang"), ...navigator.languages];
  const code = chooseLanguage(tags, LANGUAGES);
  return new Words(code, LANGUAGES[code]);
}
