/** @file This module chooses the page's language, and looks up and formats text in it. */

import { chooseLanguage, Words } from "../../sdk/src/words/words.js";
import { readSaved, writeSaved } from "../saved/storage.js";
import en from "./en.js";
import fr from "./fr.js";

/** @typedef {keyof typeof en} Key */

/** @type {Record<string, Record<Key, string>>} */
export const languages = { en, fr };

/**
 * These are the display names that `fetchDisplayNames` has found, by handle.
 * @type {Map<string, string | null>}
 */
export const knownDisplayNames = new Map();

/** @type {(code: string) => Words<Key>} */
const wordsIn = (code) => new Words(code, languages[code], knownDisplayNames);

/** The words of the page's language. The functions below are short for its methods. */
export let words = wordsIn(
  chooseLanguage([readSaved("language"), ...navigator.languages], languages),
);

/** @param {string} code */
export function setLanguage(code) {
  words = wordsIn(code);
  writeSaved("language", code);
}

/** @type {typeof words.t} */
export const t = (key, values) => words.t(key, values);

/** @type {typeof words.textIfKnown} */
export const textIfKnown = (key, values) => words.textIfKnown(key, values);

/** @type {typeof words.formatNumber} */
export const formatNumber = (value) => words.formatNumber(value);

/** @type {typeof words.formatList} */
export const formatList = (items, type) => words.formatList(items, type);

/** @type {typeof words.formatDuration} */
export const formatDuration = (seconds) => words.formatDuration(seconds);

/** @param {string} time */
export const formatDate = (time) =>
  new Date(time).toLocaleDateString(words.locale, { dateStyle: "medium" });

/** @param {string} time */
export const formatDateAndTime = (time) =>
  new Date(time).toLocaleString(words.locale, { dateStyle: "medium", timeStyle: "short" });
