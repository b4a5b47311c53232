/** @file This module looks up and formats text in one language. */

import en from "./en.js";
import fr from "./fr.js";

/**
 * @typedef {keyof typeof en} Key
 * @typedef {Record<string, string | number | null | undefined>} Values
 */

/** @type {Record<string, Record<Key, string>>} */
export const LANGUAGES = { en, fr };

/**
 * Return the code of the first of these language tags, such as "fr-CA", that there is text for.
 * @type {(tags: unknown[], languages: object) => string}
 */
export function chooseLanguage(tags, languages) {
  const codes = tags.map((tag) => String(tag).split("-")[0].toLowerCase());
  return codes.find((code) => Object.hasOwn(languages, code)) ?? "en";
}

/**
 * Words has the text of one language. Each element has its own, so a page can mix languages.
 * @template {string} [K=Key]
 */
export class Words {
  /**
   * @param {string} code
   * @param {Record<K, string> & {locale: string}} texts
   * @param {Map<string, string | null>} [displayNames] These are the display names, by handle, of
   *   players whom an event gives only by handle.
   */
  constructor(code, texts, displayNames = new Map()) {
    this.code = code;
    this.texts = texts;
    this.locale = texts.locale;
    this.displayNames = displayNames;
  }

  /**
   * Return the text with this key, with the values filled in.
   *
   * `{name}` stands for a value, and `{count:tile|tiles}` for its singular or plural.
   * @type {(key: K, values?: Values) => string}
   */
  t(key, values = {}) {
    return this.texts[key].replace(/{(\w+)(?::(.*?)\|(.*?))?}/g, (_, name, one, many) => {
      const value = values[name];
      if (one)
        return new Intl.PluralRules(this.locale).select(Number(value)) === "one" ? one : many;
      return typeof value === "number" ? this.formatNumber(value) : String(value);
    });
  }

  /**
   * Return the text with this key as `t` does, or undefined if there is no such key.
   *
   * This is for a key made from a value that the service sent, which may be a new one.
   * @type {(key: string, values?: Values) => string | undefined}
   */
  textIfKnown(key, values) {
    return Object.hasOwn(this.texts, key) ? this.t(/** @type {K} */ (key), values) : undefined;
  }

  /** @param {number} value */
  formatNumber(value) {
    return value.toLocaleString(this.locale, { useGrouping: Math.abs(value) > 9999 });
  }

  /**
   * Join items as the language does, as in "a, b and c" or, for a disjunction, "a, b or c".
   * @type {(items: (string | number)[], type?: "conjunction" | "disjunction") => string}
   */
  formatList(items, type = "conjunction") {
    return new Intl.ListFormat(this.locale, { type }).format(items.map(String));
  }

  /**
   * Format seconds in the largest unit that divides them exactly, such as "5 minutes".
   * @param {number} seconds
   */
  formatDuration(seconds) {
    const units = /** @type {const} */ ([
      ["day", 86400],
      ["hour", 3600],
      ["minute", 60],
    ]);
    const [unit, unitSeconds] = units.find(([, each]) => seconds % each === 0) ?? ["second", 1];
    return (seconds / unitSeconds).toLocaleString(this.locale, {
      style: "unit",
      unit,
      unitDisplay: "long",
    });
  }
}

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
