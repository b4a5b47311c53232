/** @file This module says which failures a client retries by default, and how long it waits. */

import { pause } from "./pause.js";

/** @import { QuatroError } from "./errors.js" */

/**
 * @typedef {object} Call A Call is one use of a method. It is the same object in all its attempts.
 * @property {string} method
 * @property {string} route The route as the spec writes it, such as `/v1/games/{id}`.
 * @property {number} failures How many attempts in a row have failed.
 * @property {AbortSignal | undefined} signal
 */

const MAX_BACKOFF_SECONDS = 4;
const MAX_RETRY_AFTER_SECONDS = 60;

/**
 * Return the seconds to wait after a call has failed this many times in a row.
 *
 * They are partly random, so that clients do not all come back at once after an outage.
 * @type {(error: QuatroError, failures: number) => number}
 */
export function backoffSeconds(error, failures) {
  const backoff = Math.min(MAX_BACKOFF_SECONDS, 0.125 * 2 ** failures);
  return Math.max(error.retryAfter, backoff * (1 - Math.random() / 2));
}

/**
 * Wait until it is time for another attempt, or throw the error if one would be no use.
 * @type {(error: QuatroError, call: Call) => Promise<void>}
 */
export async function waitIfTemporary(error, { failures, signal }) {
  // A seek that is refused for no-shows is a penalty, which its player should hear of.
  const isPenalty = error.params.limit?.startsWith("no_shows");
  if (!error.isTemporary || isPenalty || error.retryAfter > MAX_RETRY_AFTER_SECONDS) throw error;
  await pause(backoffSeconds(error, failures), signal);
}
