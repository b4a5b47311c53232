// The registered player that this browser is signed in as.

import { tokens } from "../api.js";
import { entries, erase, read, write } from "./storage.js";

/** @typedef {{name: string, token: string}} Account */

// Fires "change" when `me()` does, in any tab, and then "lost" if the service ended the token.
export const account = new EventTarget();

/** @type {() => Account | null} */
export function me() {
  const saved = read("player");
  return saved?.name && saved.token ? saved : null;
}

/** @param {Account} player */
export function signIn(player) {
  write("player", player);
  account.dispatchEvent(new Event("change"));
}

export function signOut() {
  erase("player");
  account.dispatchEvent(new Event("change"));
}

tokens.addEventListener("refused", (event) => {
  if (!me() || /** @type {CustomEvent} */ (event).detail !== me()?.token) return;
  // A token that is being replaced stops working before the new one comes.
  if (entries("pending:").some(([, pending]) => pending?.request?.token === me()?.token)) return;
  signOut();
  account.dispatchEvent(new Event("lost"));
});

addEventListener("storage", ({ key }) => {
  if (key === "quatro:player") account.dispatchEvent(new Event("change"));
});
