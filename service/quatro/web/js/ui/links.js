/**
 * @file This module builds, reads and changes the page's addresses.
 *
 * They are all in the hash, so that any static server can host the page.
 */

import { queryString } from "../../sdk/src/request.js";

/**
 * @typedef {object} ScreenContext This is what the function that shows a screen is given.
 * @property {HTMLElement} main
 * @property {string} subject The id or the name in the address.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal The signal aborts when the person goes elsewhere.
 */

/** @type {(name: string, subject?: string, query?: Record<string, unknown>) => string} */
function buildHash(name, subject, query = {}) {
  return `#/${name}${subject ? `/${encodeURIComponent(subject)}` : ""}${queryString(query)}`;
}

/** The address of each screen, or a function that builds it. */
export const links = {
  home: buildHash(""),
  online: buildHash("players"),
  leaderboard: buildHash("leaderboard"),
  tournaments: buildHash("tournaments"),
  /** @param {string} [next] Where to go on to, once signed in. */
  account: (next) => buildHash("account", "", { next }),
  /** @type {(id: string, seat?: number | null) => string} */
  game: (id, seat) => buildHash("game", id, { seat }),
  /** @type {(id: string, move?: number) => string} */
  replay: (id, move) => buildHash("replay", id, { move }),
  /** @type {(name: string, versus?: string) => string} */
  player: (name, versus) => buildHash("player", name, { versus }),
  /** @param {string} name */
  challenge: (name) => buildHash("challenge", name),
  /** @param {string} id */
  tournament: (id) => buildHash("tournament", id),
};

/** @param {string} hash */
export const fullUrl = (hash) => new URL(hash, location.href).href;

/**
 * Return the parts of the current address: the screen's name, the id or name after it, and the
 * query.
 */
export function currentAddress() {
  const [, name = "", subject = "", search] =
    location.hash.match(/^#\/(\w*)\/?([\w-]*)[^?]*(.*)/) ?? [];
  return { name, subject, query: new URLSearchParams(search) };
}

/** Show the current screen afresh, without reloading the page. */
export function reloadScreen() {
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/**
 * Go to an address, or show its screen afresh if it is the current one.
 * @param {string} hash
 */
export function navigate(hash) {
  if (location.hash === hash) reloadScreen();
  else location.hash = hash;
}

/**
 * Change the address, but neither the screen nor the history.
 * @param {string} hash
 */
export function replaceAddress(hash) {
  if (location.hash !== hash) history.replaceState(null, "", hash);
}
