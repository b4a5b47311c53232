/**
 * @file This module keeps values across page loads, in the most lasting storage that the browser
 * allows.
 */

import { parseOrNull } from "../../sdk/src/errors.js";

const PREFIX = "quatro:";

/** @type {Map<string, string>} */
const inMemory = new Map();

/**
 * Call `use` with a storage and return its result, or null if that storage is forbidden or full.
 * @type {<T>(name: "localStorage" | "sessionStorage", use: (storage: Storage) => T) => T | null}
 */
function tryStorage(name, use) {
  try {
    return use(globalThis[name]);
  } catch {
    return null;
  }
}

/**
 * Return the value saved under a key, or null if there is none or it is damaged.
 * @param {string} key
 */
export function readSaved(key) {
  /** @param {Storage} storage */
  const getItem = (storage) => storage.getItem(PREFIX + key);
  return parseOrNull(
    inMemory.get(key) ??
      tryStorage("sessionStorage", getItem) ??
      tryStorage("localStorage", getItem),
  );
}

/**
 * Save a value as JSON, and return how long it will last.
 * @type {(key: string, value: unknown) => "always" | "tab" | "page"}
 */
export function writeSaved(key, value) {
  const text = JSON.stringify(value);
  /** @param {Storage} storage */
  const store = (storage) => {
    storage.setItem(PREFIX + key, text);
    return true;
  };
  inMemory.delete(key);
  tryStorage("sessionStorage", (storage) => storage.removeItem(PREFIX + key));
  if (tryStorage("localStorage", store)) return "always";
  if (tryStorage("sessionStorage", store)) return "tab";
  inMemory.set(key, text);
  return "page";
}

/** @param {string} key */
export function eraseSaved(key) {
  inMemory.delete(key);
  tryStorage("sessionStorage", (storage) => storage.removeItem(PREFIX + key));
  tryStorage("localStorage", (storage) => storage.removeItem(PREFIX + key));
}

/**
 * Return every key that has this prefix, with its value. A key that is in two storages comes twice.
 * @type {(keyPrefix: string) => [string, any][]}
 */
export function savedEntries(keyPrefix) {
  /** @type {(storage: Storage) => [string, string][]} */
  const ownEntries = (storage) =>
    Object.entries(storage)
      .filter(([key]) => key.startsWith(PREFIX))
      .map(([key, text]) => [key.slice(PREFIX.length), text]);
  return [
    ...inMemory,
    ...(tryStorage("sessionStorage", ownEntries) ?? []),
    ...(tryStorage("localStorage", ownEntries) ?? []),
  ]
    .filter(([key]) => key.startsWith(keyPrefix))
    .map(([key, text]) => [key, parseOrNull(text)]);
}

/** Return how long a value that was saved now would last, which is found by trying. */
export function storageLifetime() {
  const lifetime = writeSaved("probe", "x".repeat(200));
  eraseSaved("probe");
  return lifetime;
}
