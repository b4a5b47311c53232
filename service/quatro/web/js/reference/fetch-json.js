/** @file This module sends the page's own requests, which only read. */

import { SERVICE_URL } from "./spec.js";

/**
 * GET a path, and return `{ status, answer }` without ever throwing.
 *
 * The status is 0 if no answer came, and the answer is null unless the request succeeded.
 */
export async function fetchJson(path, token, signal) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  try {
    const response = await fetch(SERVICE_URL + path, { headers, signal, cache: "no-store" });
    return { status: response.status, answer: response.ok ? await response.json() : null };
  } catch {
    return { status: 0, answer: null };
  }
}
