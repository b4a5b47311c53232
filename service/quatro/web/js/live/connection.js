// How the service is doing, as this tab's requests find it, and what time it is there.

import { Bell, pause } from "./pause.js";

/** @typedef {"offline" | "failing"} Trouble */

/** @type {Map<object, Trouble>} */
const troubled = new Map();
const retry = new Bell();
let clockOffset = 0;

// Fires "change" when `trouble()` may have changed.
export const connection = new EventTarget();

export const trouble = () => [...troubled.values()].at(-1);

/** @type {(request: object, kind: Trouble | null) => void} */
export function noteTrouble(request, kind) {
  if (kind) troubled.set(request, kind);
  else if (!troubled.delete(request)) return;
  connection.dispatchEvent(new Event("change"));
}

/** @type {(seconds: number, signal?: AbortSignal) => Promise<void>} */
export const pauseBeforeRetry = (seconds, signal) => pause(seconds, retry.signal, signal);

export const retryNow = () => retry.ring();

/** @param {string | null} header */
export function noteDate(header) {
  // The header is only good to a second, so trust this device's clock unless it is well out.
  const offset = Date.parse(header ?? "") + 500 - Date.now();
  clockOffset = Math.abs(offset) > 2000 ? offset : 0;
}

export const serviceTime = () => Date.now() + clockOffset;

addEventListener("online", retryNow);
