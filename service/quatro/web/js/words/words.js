/** @file This module chooses the page's language, and looks up and formats text in it. */

import { readSaved, writeSaved } from "../saved/storage.js";
import en from "./en.js";
import fr from "./fr.js";

/**
 * @typedef {keyof typeof en} Key
 * @typedef {Record<string, string | number | null | undefined>} Values
 */

/** @type {Record<string, Record<Key, string>>} */
export const languages = { en, fr };

const preferredCodes = [
  readSaved("language"),
  ...navigator.languages.map((tag) => tag.slice(0, 2)),
];

/** @type {string} */
export let language = preferredCodes.find((code) => Object.hasOwn(languages, code)) ?? "en";

const locale = () => languages[language].locale;

/** @param {string} code */
export function setLanguage(code) {
  language = code;
  writeSaved("language", code);
}

/**
 * Return the text with this key in the page's language, with the values filled in.
 *
 * `{name}` stands for a value, and `{count:tile|tiles}` for the singular or plural that suits one.
 * @type {(key: Key, values?: Values) => string}
 */
export function t(key, values = {}) {
  return languages[language][key].replace(/{(\w+)(?::(.*?)\|(.*?))?}/g, (_, name, one, many) => {
    const value = values[name];
    if (one) return new Intl.PluralRules(locale()).select(Number(value)) === "one" ? one : many;
    return typeof value === "number" ? formatNumber(value) : String(value);
  });
}

/**
 * Return the text with this key as `t` does, or undefined if there is no such key.
 *
 * This is for a key made from a value that the service sent, which a later release may have added.
 * @type {(key: string, values?: Values) => string | undefined}
 */
export function textIfKnown(key, values) {
  return Object.hasOwn(en, key) ? t(/** @type {Key} */ (key), values) : undefined;
}

/** @param {number} value */
export const formatNumber = (value) =>
  value.toLocaleString(locale(), { useGrouping: Math.abs(value) > 9999 });

/**
 * Join items as the page's language does, as in "a, b and c" or, for a disjunction, "a, b or c".
 * @type {(items: (string | number)[], type?: "conjunction" | "disjunction") => string}
 */
export const formatList = (items, type = "conjunction") =>
  new Intl.ListFormat(locale(), { type }).format(items.map(String));

/**
 * Join the parts that are not empty with " · ".
 * @type {(...parts: (string | false | null | undefined)[]) => string}
 */
export const joinFacts = (...parts) => parts.filter(Boolean).join(" · ");

/**
 * Join the parts that are not empty with spaces.
 * @type {(...parts: (string | false | null | undefined)[]) => string}
 */
export const joinSentences = (...parts) => parts.filter(Boolean).join(" ");

/** @param {string} time */
export const formatDate = (time) =>
  new Date(time).toLocaleDateString(locale(), { dateStyle: "medium" });

/** @param {string} time */
export const formatDateAndTime = (time) =>
  new Date(time).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });

/**
 * Format seconds in the largest unit that divides them exactly, such as "5 minutes".
 * @param {number} seconds
 */
export function formatDuration(seconds) {
  const units = /** @type {const} */ ([
    ["day", 86400],
    ["hour", 3600],
    ["minute", 60],
  ]);
  const [unit, unitSeconds] = units.find(([, each]) => seconds % each === 0) ?? ["second", 1];
  return (seconds / unitSeconds).toLocaleString(locale(), {
    style: "unit",
    unit,
    unitDisplay: "long",
  });
}
