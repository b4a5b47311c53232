/**
 * @file This module tracks whether this tab's requests are getting through, and what time it is at
 * the service.
 */

import { Interrupt, pause } from "./pause.js";

/**
 * @typedef {"offline" | "failing"} Trouble A request is "offline" if the service did not answer it,
 *   and "failing" if the service answered with an error.
 */

/** @type {Map<object, Trouble>} */
const failingRequests = new Map();
const retryInterrupt = new Interrupt();
let clockOffsetMs = 0;

/** This fires "change" when `currentTrouble()` may have changed. */
export const connectionEvents = new EventTarget();

/** Return the trouble of the request that last began to fail, or undefined if none is failing. */
export const currentTrouble = () => [...failingRequests.values()].at(-1);

/**
 * Record why a request is failing or, with null, that it no longer is.
 * @type {(request: object, kind: Trouble | null) => void}
 */
export function setTrouble(request, kind) {
  if (kind) failingRequests.set(request, kind);
  else if (!failingRequests.delete(request)) return;
  connectionEvents.dispatchEvent(new Event("change"));
}

/**
 * Wait this long, or until `retryNow` is called or the signal aborts.
 * @type {(seconds: number, signal?: AbortSignal) => Promise<void>}
 */
export const pauseBeforeRetry = (seconds, signal) => pause(seconds, retryInterrupt.signal, signal);

/** Make every request that is waiting to retry do so at once. */
export const retryNow = () => retryInterrupt.fire();

/**
 * Work out from an answer's Date header how far this device's clock is from the service's.
 * @param {string | null} header
 */
export function syncClock(header) {
  // The header is only good to a second, so trust this device's clock unless it is well out.
  const offsetMs = Date.parse(header ?? "") + 500 - Date.now();
  clockOffsetMs = Math.abs(offsetMs) > 2000 ? offsetMs : 0;
}

/** Return the time at the service, in milliseconds since the epoch. */
export const serviceTimeMs = () => Date.now() + clockOffsetMs;

addEventListener("online", retryNow);
