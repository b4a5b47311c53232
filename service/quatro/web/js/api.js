/**
 * @file This module sends every request to the service, and retries in such a way that a write
 * takes effect only once.
 */

import { pauseBeforeRetry, setTrouble, syncClock } from "./live/connection.js";

// By default the service is wherever this file came from, be that under a path prefix.
const configuredUrl = document.querySelector('meta[name="quatro-api"]')?.getAttribute("content");
/**
 * The service's address, with no slash at its end.
 *
 * By default the service is wherever this file came from, which may be under a path prefix.
 */
export const serviceUrl = (configuredUrl || new URL("..", import.meta.url).href).replace(/\/$/, "");

/** How often a write is sent to a service that answers but fails. */
const MAX_WRITE_ATTEMPTS = 4;
/** A write is not retried after a longer wait than this, which is for the person to decide on. */
const MAX_RETRY_AFTER_SECONDS = 10;

/** A Problem is an error answer from the service, with its status, `code` and `params`. */
export class Problem extends Error {
  /** @param {{status: number, code?: string, detail?: string, params?: Api.ProblemParams}} body */
  constructor({ status, code = "unknown", detail = "", params = {} }) {
    super(detail);
    this.status = status;
    this.code = code;
    this.params = params;
  }

  /** True if a retry is useless, because the same request would get the same answer. */
  get isFinal() {
    return this.status < 500 && this.status !== 429 && this.status !== 408;
  }
}

/**
 * Return true if the error is a Problem with one of these codes.
 * @type {(error: unknown, ...codes: string[]) => error is Problem & {status: number}}
 */
export const isProblem = (error, ...codes) =>
  error instanceof Problem && codes.includes(error.code);

/** This fires "refused" when the service no longer knows a token, which is the event's `detail`. */
export const tokenEvents = new EventTarget();

export function newIdempotencyKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * @typedef {object} SendOptions These options say how to send a request.
 * @property {string} [token]
 * @property {string} [idempotencyKey] By default, a new key is made.
 * @property {AbortSignal} [signal] Aborting it ends the request and its retries.
 * @property {number} [timeoutSeconds] How long one attempt may take.
 * @property {boolean} [noRetry] If true, the first failure is thrown.
 */

/**
 * Return a function that sends requests with this method, typed by the spec's routes.
 * @template {Api.Method} M
 * @param {M} method
 * @returns {<R extends Api.Route<M>>(route: R, options: Api.Input<M, R> & SendOptions) =>
 *   Promise<Api.Answer<M, R>>}
 */
function makeSender(method) {
  return (route, options) => send(method.toUpperCase(), String(route), /** @type {{}} */ (options));
}

export const get = makeSender("get");
export const post = makeSender("post");
export const put = makeSender("put");
export const remove = makeSender("delete");

/**
 * @typedef {SendOptions & {path?: Record<string, string>, query?: object, body?: object}} Request
 */

/**
 * Send a request, with retries, and return its JSON answer. A refusal is thrown as a Problem.
 *
 * A read is retried until it works, and so is a write that gets no answer. A write that the service
 * keeps failing is thrown, so that the person can do something else.
 * @type {(method: string, route: string, request: Request) => Promise<any>}
 */
export async function send(method, route, request) {
  const keyedRequest = {
    ...request,
    idempotencyKey: request.idempotencyKey ?? newIdempotencyKey(),
  };
  let writeFailures = 0;
  try {
    for (let failures = 0; ; failures += 1) {
      try {
        return await sendOnce(method, route, keyedRequest);
      } catch (error) {
        request.signal?.throwIfAborted();
        const problem = error instanceof Problem ? error : null;
        const retryAfter = problem?.params.retry_after ?? 0;
        // An error page from a proxy has no code.
        const isFromService = problem !== null && problem.code !== "unknown";
        if (isFromService && method !== "GET") writeFailures += 1;
        const givesUp =
          writeFailures >= MAX_WRITE_ATTEMPTS ||
          (method !== "GET" && retryAfter > MAX_RETRY_AFTER_SECONDS);
        if (request.noRetry || problem?.isFinal || givesUp) throw error;
        setTrouble(keyedRequest, isFromService ? "failing" : "offline");
        await pauseBeforeRetry(
          Math.max(retryAfter, Math.min(4, 0.25 * 2 ** failures)),
          request.signal,
        );
      }
    }
  } finally {
    setTrouble(keyedRequest, null);
  }
}

/**
 * Make one attempt at a request, and return its JSON answer or throw its Problem.
 * @type {(method: string, route: string, request: Request & {idempotencyKey: string}) =>
 *   Promise<any>}
 */
async function sendOnce(
  method,
  route,
  { path, query, body, token, idempotencyKey, signal, timeoutSeconds = 10 },
) {
  const headers = new Headers();
  if (token) headers.set("Authorization", `Bearer ${token}`);
  if (method === "POST") headers.set("Idempotency-Key", idempotencyKey);
  const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
  const response = await fetch(buildUrl(route, path, query), {
    method,
    headers,
    body: body && JSON.stringify(body),
    signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    // With the cache, a second tab's request for the same URL would wait behind the first.
    cache: "no-store",
  });
  syncClock(response.headers.get("Date"));
  if (response.ok) return response.status === 204 ? null : response.json();
  // A proxy's own error page is not JSON.
  const problem = new Problem({
    ...(await response.json().catch(() => ({}))),
    status: response.status,
  });
  if (problem.code === "unauthorized" && problem.params.reason === "unknown") {
    tokenEvents.dispatchEvent(new CustomEvent("refused", { detail: token }));
  }
  throw problem;
}

/** @type {(route: string, path?: Record<string, string>, query?: object) => string} */
function buildUrl(route, path = {}, query = {}) {
  const filledRoute = route.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(path[name]));
  return serviceUrl + filledRoute + queryString(query);
}

/**
 * Return the query string, with its `?`, leaving out null values. It is empty if no value is left.
 * @param {object} query
 */
export function queryString(query) {
  const search = String(
    new URLSearchParams(Object.entries(query).filter(([, value]) => value != null)),
  );
  return search && `?${search}`;
}
