// Keeping up with the service. Long polls, unlike an EventSource, let a page notice a dead
// connection, and let it fall back on short requests when another tab has the line.

import { get, Problem } from "../api.js";
import { pause } from "./pause.js";
import { isPollingTab, wakePolls } from "./polling-tab.js";

/** @import { SendOptions } from "../api.js" */

const LONG_POLL_QUERY = /** @type {const} */ ({ wait: "change", timeout: 20 });
const REMATCH_POLL_SECONDS = 2; // between looks for the offer of a rematch

/**
 * The next answer of a route that can wait. It may bring nothing new.
 * @template Answer
 * @param {(wait: Partial<typeof LONG_POLL_QUERY>, sendOptions: SendOptions) => Promise<Answer>} request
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
 * Rests for so long, and then for as long as no one is looking.
 * @type {(seconds: number, signal: AbortSignal) => Promise<void>}
 */
export async function pauseUntilVisible(seconds, signal) {
  do {
    await pause(seconds, signal, wakePolls.signal);
    signal.throwIfAborted();
  } while (document.hidden);
}

/**
 * Yields a game's Updates from its start. Some have no events.
 * @type {(id: string, token: string | undefined, signal: AbortSignal) =>
 *   AsyncGenerator<Api.Update>}
 */
export async function* followGame(id, token, signal) {
  let after = 0;
  /** @type {(wait: Partial<typeof LONG_POLL_QUERY>, sendOptions: SendOptions) => Promise<Api.Update>} */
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
    if (result?.reason === "abandoned") return; // nothing can follow that
    after = version;
    if (result) await pauseUntilVisible(REMATCH_POLL_SECONDS, signal);
    update = await (result ? request({}, { signal }) : pollOnce(request, signal));
  }
}
