/** @file This module defines the error that a failed request throws. */

/** @import { Problem, ProblemParams } from "../types/models.js" */

const TEMPORARY_STATUSES = [0, 408, 429, 502, 503, 504];

/** A QuatroError is a refusal by the service, or a failure to get the service's answer. */
export class QuatroError extends Error {
  /**
   * @param {Pick<Problem, "status" | "code"> & Partial<Problem>} problem
   * @param {{retryAfter?: number, cause?: unknown}} [more]
   */
  constructor({ status, code, detail = "", params = {}, errors = {} }, more = {}) {
    super(`${code}: ${detail}`, more);
    this.name = "QuatroError";
    /** The HTTP status, or 0 if the service's answer did not arrive. */
    this.status = status;
    /** The API's code for the problem, or else `connection_failed` or `unexpected_answer`. */
    this.code = code;
    /** A sentence in English that says what is wrong. */
    this.detail = detail;
    /**
     * The facts in `detail` as fields, such as `params.fits`.
     * @type {ProblemParams}
     */
    this.params = params;
    /** The messages for each field that has a wrong value. */
    this.errors = errors;
    /** How many seconds the service asks you to wait before another try, or 0. */
    this.retryAfter = more.retryAfter || params.retry_after || 0;
  }

  /** True if the same request may well work later. */
  get isTemporary() {
    return TEMPORARY_STATUSES.includes(this.status);
  }

  /** True if the same request would get the same refusal. A 500 is neither this nor temporary. */
  get isFinal() {
    return !this.isTemporary && this.status < 500;
  }
}

/**
 * Return the error that stands for a response that is no success.
 * @param {Response} response
 * @param {string} body
 * @param {string} host
 */
export function errorFromResponse({ status, type, headers }, body, host) {
  const more = { retryAfter: Number(headers.get("Retry-After")) };
  const problem = parseOrNull(body);
  if (typeof problem?.code === "string" && typeof problem.detail === "string") {
    return new QuatroError({ ...problem, status }, more);
  }
  // A browser hides a redirect's status.
  const isRedirect = type === "opaqueredirect" || (status >= 300 && status < 400);
  const detail = isRedirect
    ? `${host} redirects elsewhere, and the client follows no redirect; check the URL`
    : `${host} answered HTTP ${status}, and not as the Quatro API does`;
  return new QuatroError({ status: status || 302, code: "unexpected_answer", detail }, more);
}

/**
 * Return the value of a JSON text, or null if it is not JSON.
 *
 * The parser's own error is dropped because it quotes the text, which may hold a token or a hand.
 * @type {(text: string | null | undefined) => any}
 */
export function parseOrNull(text) {
  try {
    return JSON.parse(text ?? "null");
  } catch {
    return null;
  }
}
