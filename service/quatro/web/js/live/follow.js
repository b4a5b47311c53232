/**
 * @file This module keeps up with changes at the service.
 *
 * It uses long polls and not an EventSource, because they let a page notice a dead connection, and
 * fall back on short requests while another tab is the one that may long-poll.
 */

import { get, Problem } from "../api.js";
import { pause } from "./pause.js";
import { isPollingTab, wakePolls } from "./polling-tab.js";

/** @import { SendOptions } from "../api.js" */

const LONG_POLL_QUERY = /** @type {const} */ ({ wait: "change", timeout: 20 });
/** A finished game is read this often, to see whether a rematch is offered. */
const REMATCH_POLL_SECONDS = 2;

/**
 * Return the next answer of a route that can wait for a change. The answer may bring nothing new.
 *
 * This makes a long poll if the tab may. Otherwise, or if the poll fails or is interrupted, it
 * makes a plain request after a short pause.
 * @template Answer
 * @param {(wait: Partial<typeof LONG_POLL_QUERY>, sendOptions: SendOptions) => Promise<Answer>}
 *   request
 * @param {AbortSignal} signal
 */
export async function pollOnce(request, signal) {
  const wakeSignal = wakePolls.signal;
  if (isPollingTab()) {
    try {
      const timeoutSeconds = LONG_POLL_QUERY.timeout + 10;
      return await request(LONG_POLL_QUERY, {
        signal: AbortSignal.any([signal, wakeSignal]),
        timeoutSeconds,
        noRetry: true,
      });
    } catch (error) {
      if (error instanceof Problem && error.isFinal) throw error;
    }
  }
  await pause(document.hidden ? 3 : 1, signal, wakeSignal);
  return request({}, { signal });
}

/**
 * Wait this long, or until the tab is woken, and go on waiting for as long as the tab is hidden.
 * @type {(seconds: number, signal: AbortSignal) => Promise<void>}
 */
export async function pauseUntilVisible(seconds, signal) {
  do {
    await pause(seconds, signal, wakePolls.signal);
    signal.throwIfAborted();
  } while (document.hidden);
}

/**
 * Yield a game's Updates from its start. Some of them have no events.
 * @type {(id: string, token: string | undefined, signal: AbortSignal) =>
 *   AsyncGenerator<Api.Update>}
 */
export async function* followGame(id, token, signal) {
  let after = 0;
  /**
   * @type {(wait: Partial<typeof LONG_POLL_QUERY>, sendOptions: SendOptions) =>
   *   Promise<Api.Update>}
   */
  const request = (wait, sendOptions) =>
    get("/v1/games/{id}/events", {
      path: { id },
      query: { after, ...wait },
      token,
      ...sendOptions,
    });
  let update = await request({}, { signal });
  for (;;) {
    yield update;
    const { version, result } = update.game;
    // An abandoned game has no rematch, so nothing more can happen in it.
    if (result?.reason === "abandoned") return;
    after = version;
    if (result) await pauseUntilVisible(REMATCH_POLL_SECONDS, signal);
    update = await (result ? request({}, { signal }) : pollOnce(request, signal));
  }
}
