/** @file This module has the page's one connection to the service. */

import { Connection } from "../sdk/src/live/connection.js";

const configuredUrl = document.querySelector('meta[name="quatro-api"]')?.getAttribute("content");

/** By default the service is wherever this file came from, which may be under a path prefix. */
export const connection = new Connection(configuredUrl || new URL("..", import.meta.url).href);

/**
 * Return a client that sends this token, or none.
 * @param {string} [token]
 */
export const api = (token) => connection.client(token);
