// How the service is doing, as this tab's requests find it, and what time it is there.

import { Interrupt, pause } from "./pause.js";

/** @typedef {"offline" | "failing"} Trouble */

/** @type {Map<object, Trouble>} */
const failingRequests = new Map();
const retryInterrupt = new Interrupt();
let clockOffsetMs = 0;

// Fires "change" when `trouble()` may have changed.
export const connectionEvents = new EventTarget();

export const currentTrouble = () => [...failingRequests.values()].at(-1);

/** @type {(request: object, kind: Trouble | null) => void} */
export function setTrouble(request, kind) {
  if (kind) failingRequests.set(request, kind);
  else if (!failingRequests.delete(request)) return;
  connectionEvents.dispatchEvent(new Event("change"));
}

/** @type {(seconds: number, signal?: AbortSignal) => Promise<void>} */
export const pauseBeforeRetry = (seconds, signal) => pause(seconds, retryInterrupt.signal, signal);

export const retryNow = () => retryInterrupt.fire();

/** @param {string | null} header */
export function syncClock(header) {
  // The header is only good to a second, so trust this device's clock unless it is well out.
  const offsetMs = Date.parse(header ?? "") + 500 - Date.now();
  clockOffsetMs = Math.abs(offsetMs) > 2000 ? offsetMs : 0;
}

export const serviceTimeMs = () => Date.now() + clockOffsetMs;

addEventListener("online", retryNow);
