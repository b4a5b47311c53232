/** @file This module fetches the display names of players whom an answer gives only by handle. */

import { api } from "../api.js";
import { knownDisplayNames } from "../words/words.js";

/**
 * Fetch the display names that are not known yet, so that `inlineHandle` can show them.
 *
 * A handle will do if that fails, as it does for a closed account, so nothing is retried.
 * @type {(names: string[], signal: AbortSignal) => Promise<void>}
 */
export async function fetchDisplayNames(names, signal) {
  const unknown = [...new Set(names)].filter((name) => !knownDisplayNames.has(name));
  await Promise.allSettled(
    unknown.map(async (name) => {
      const player = await api().players.get(name, { signal, retries: 0 });
      knownDisplayNames.set(name, player.display_name);
    }),
  );
  signal.throwIfAborted();
}
