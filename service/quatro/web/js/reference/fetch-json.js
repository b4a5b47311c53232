// The page's own requests, which only read.

import { SERVICE_URL } from "./spec.js";

// Gives { status, answer }. The status is 0 if no answer came.
export async function fetchJson(path, token, signal) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  try {
    const response = await fetch(SERVICE_URL + path, { headers, signal, cache: "no-store" });
    return { status: response.status, answer: response.ok ? await response.json() : null };
  } catch {
    return { status: 0, answer: null };
  }
}
