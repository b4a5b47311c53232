/** @file This module lets all the elements that show one service share one Connection. */

import { Connection } from "../live/connection.js";
import { normalizeUrl } from "../request.js";

/** @type {Map<string, {connection: Connection, users: number}>} */
const connections = new Map();

/** Return the address of the service that served this script, or throw if none did. */
export function defaultServiceUrl() {
  const url = String(import.meta.url).match(/^(.*?)\/sdk\/quatro-game\.js(\?|#|$)/)?.[1];
  if (url) return url;
  throw new TypeError("The attribute `url` must have the address of a Quatro service");
}

/**
 * Return the Connection to a service. It is closed once every user's signal has aborted.
 * @type {(url: string, signal: AbortSignal) => Connection}
 */
export function sharedConnection(url, signal) {
  const key = normalizeUrl(url);
  const shared = connections.get(key) ?? { connection: new Connection(key), users: 0 };
  connections.set(key, shared);
  shared.users += 1;
  signal.addEventListener("abort", () => {
    if ((shared.users -= 1) > 0) return;
    connections.delete(key);
    shared.connection.close();
  });
  return shared.connection;
}
