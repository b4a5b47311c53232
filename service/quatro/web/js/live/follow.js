// Keeping up with the service. Long polls, unlike an EventSource, let a page notice a dead
// connection, and let it fall back on short requests when another tab has the line.

import { get, Problem } from "../api.js";
import { hasLine, wake } from "./line.js";
import { pause } from "./pause.js";

/** @import { Sending } from "../api.js" */

const WAIT = /** @type {const} */ ({ wait: "change", timeout: 20 });
const FINISHED_SECONDS = 2; // between looks for the offer of a rematch

/**
 * The next answer of a route that can wait. It may bring nothing new.
 * @template Answer
 * @param {(wait: Partial<typeof WAIT>, sending: Sending) => Promise<Answer>} ask
 * @param {AbortSignal} signal
 */
export async function nextAnswer(ask, signal) {
  const woken = wake.signal;
  if (hasLine()) {
    try {
      const seconds = WAIT.timeout + 10;
      return await ask(WAIT, { signal: AbortSignal.any([signal, woken]), seconds, once: true });
    } catch (error) {
      if (error instanceof Problem && error.isFinal) throw error;
    }
  }
  await pause(document.hidden ? 3 : 1, signal, woken);
  return ask({}, { signal });
}

/**
 * Rests for so long, and then for as long as no one is looking.
 * @type {(seconds: number, signal: AbortSignal) => Promise<void>}
 */
export async function rest(seconds, signal) {
  do {
    await pause(seconds, signal, wake.signal);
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
  /** @type {(wait: Partial<typeof WAIT>, sending: Sending) => Promise<Api.Update>} */
  const ask = (wait, sending) =>
    get("/v1/games/{id}/events", { path: { id }, query: { after, ...wait }, token, ...sending });
  let update = await ask({}, { signal });
  for (;;) {
    yield update;
    const { version, result } = update.game;
    if (result?.reason === "abandoned") return; // nothing can follow that
    after = version;
    if (result) await rest(FINISHED_SECONDS, signal);
    update = await (result ? ask({}, { signal }) : nextAnswer(ask, signal));
  }
}
