/** @file This module keeps the registered player that this browser is signed in as. */

import { connection } from "../api.js";
import { eraseSaved, readSaved, savedEntries, writeSaved } from "./storage.js";

/** @typedef {{name: string, token: string, display_name?: string | null}} Account */

/**
 * This fires "change" when any tab signs in or out, and then "lost" if the service ended the token.
 */
export const accountEvents = new EventTarget();

/**
 * Return the name and token of the player who is signed in, or null.
 * @type {() => Account | null}
 */
export function signedInPlayer() {
  const saved = readSaved("player");
  return saved?.name && saved.token ? saved : null;
}

/** @type {(player: Api.Player, token: string) => void} */
export function signIn({ name, display_name }, token) {
  writeSaved("player", { name, token, display_name: display_name ?? undefined });
  accountEvents.dispatchEvent(new Event("change"));
}

export function signOut() {
  eraseSaved("player");
  accountEvents.dispatchEvent(new Event("change"));
}

connection.addEventListener("refused", (event) => {
  if (!signedInPlayer() || /** @type {CustomEvent} */ (event).detail !== signedInPlayer()?.token) {
    return;
  }
  // A token that is being replaced stops working before the new one comes.
  if (
    savedEntries("pending:").some(
      ([, pending]) => pending?.request?.token === signedInPlayer()?.token,
    )
  ) {
    return;
  }
  signOut();
  accountEvents.dispatchEvent(new Event("lost"));
});

addEventListener("storage", ({ key }) => {
  if (key === "quatro:player") accountEvents.dispatchEvent(new Event("change"));
});
