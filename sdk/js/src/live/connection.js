/**
 * @file This module keeps a browser's screens in touch with one service. It retries for as long as
 * a person would want, and knows whether the requests are getting through.
 */

import { Quatro } from "../client.js";
import { QuatroError } from "../errors.js";
import { Interrupt, pause } from "../pause.js";
import { backoffSeconds } from "../retries.js";
import { GameFeed } from "./feed.js";
import { PollingTab } from "./polling-tab.js";

/**
 * @import { Call } from "../retries.js"
 *
 * @typedef {"offline" | "failing"} Trouble A request is "offline" if the service did not answer it,
 *   and "failing" if the service answered with an error.
 * @typedef {{signal: AbortSignal, wait?: "change", timeout?: number, retries?: number}} PollOptions
 */

/** How often a write is sent to a service that answers but fails. */
const MAX_WRITE_ATTEMPTS = 4;
/** A write is not retried after a longer wait than this, which is for the person to decide on. */
const MAX_RETRY_AFTER_SECONDS = 10;
/** A move's clock may be running, so its retries do not slow down as those of others do. */
const MAX_MOVE_BACKOFF_STEPS = 3;
const LONG_POLL = /** @type {const} */ ({ wait: "change", timeout: 20, retries: 0 });

/**
 * Return true if this is a QuatroError with one of these codes.
 * @type {(error: unknown, ...codes: string[]) => error is QuatroError & {status: number}}
 */
export const isProblem = (error, ...codes) =>
  error instanceof QuatroError && codes.includes(error.code);

/**
 * A Connection gives out the clients for one service, and has the feed that their games share.
 *
 * It fires "trouble" when `trouble` may have changed, and "refused" when the service no longer
 * knows a token, which is the event's `detail`.
 */
export class Connection extends EventTarget {
  /** @type {Map<object, Trouble>} */
  #failing = new Map();
  /** @type {WeakMap<Call, number>} */
  #failedWrites = new WeakMap();
  #retryInterrupt = new Interrupt();
  #closer = new AbortController();
  #base;

  /** @param {string} url */
  constructor(url) {
    super();
    const { signal } = this.#closer;
    const beforeRetry = this.#beforeRetry.bind(this);
    this.#base = new Quatro(url, { retries: Infinity, beforeRetry });
    this.url = this.#base.url;
    this.tab = new PollingTab(this.url, signal);
    /** @type {GameFeed} */
    this.feed = new GameFeed(this);
    addEventListener("online", () => this.retryNow(), { signal });
  }

  /** Remove the connection's listeners from the page. */
  close() {
    this.#closer.abort();
  }

  /**
   * Return a client that sends this token, or none.
   * @param {string | null} [token]
   */
  client(token) {
    return this.#base.withToken(token, {
      afterCall: (call, error) => {
        this.setTrouble(call, null);
        this.reportIfRefused(token, error);
      },
    });
  }

  /** Return the time at the service, in milliseconds since the epoch. */
  serverTime() {
    return this.#base.serverTime();
  }

  /** The trouble of the request that last began to fail, or undefined if none is failing. */
  get trouble() {
    return [...this.#failing.values()].at(-1);
  }

  /**
   * Record why a request is failing or, with null, that it no longer is.
   * @type {(request: object, kind: Trouble | null) => void}
   */
  setTrouble(request, kind) {
    if (kind) this.#failing.set(request, kind);
    else if (!this.#failing.delete(request)) return;
    this.dispatchEvent(new Event("trouble"));
  }

  /**
   * Fire "refused" if the error says that the service does not know this token.
   * @type {(token: string | null | undefined, error: unknown) => void}
   */
  reportIfRefused(token, error) {
    if (isProblem(error, "unauthorized") && error.params.reason === "unknown") {
      this.dispatchEvent(new CustomEvent("refused", { detail: token }));
    }
  }

  /**
   * Wait this long, or until `retryNow` is called or the signal aborts.
   * @type {(seconds: number, signal?: AbortSignal) => Promise<void>}
   */
  pauseBeforeRetry(seconds, signal) {
    return pause(seconds, this.#retryInterrupt.signal, signal);
  }

  /** Make every request that is waiting to retry do so at once. */
  retryNow() {
    this.#retryInterrupt.fire();
  }

  /**
   * Return the next answer of a route that can wait for a change. The answer may bring nothing new.
   *
   * This makes a long poll if the tab may. Otherwise, or if the poll fails or is interrupted, it
   * makes a plain request after a short pause.
   * @template Answer
   * @param {(options: PollOptions) => Promise<Answer>} request
   * @param {AbortSignal} signal
   */
  async pollOnce(request, signal) {
    const wakeSignal = this.tab.wake.signal;
    if (this.tab.isChosen) {
      try {
        return await request({ ...LONG_POLL, signal: AbortSignal.any([signal, wakeSignal]) });
      } catch (error) {
        if (error instanceof QuatroError && error.isFinal) throw error;
      }
    }
    await pause(document.hidden ? 3 : 1, signal, wakeSignal);
    return request({ signal });
  }

  /**
   * Wait this long, or until the tab is woken, and go on waiting for as long as the tab is hidden.
   * @type {(seconds: number, signal: AbortSignal) => Promise<void>}
   */
  async pauseUntilVisible(seconds, signal) {
    do {
      await pause(seconds, signal, this.tab.wake.signal);
      signal.throwIfAborted();
    } while (document.hidden);
  }

  /**
   * Wait until a failed call should try again, or throw its error.
   *
   * A read is retried until it works, and so is a write that gets no answer, and a move that meets
   * an outage. Any other write that keeps failing is thrown, so that the person can move on.
   * @type {(error: QuatroError, call: Call) => Promise<void>}
   */
  async #beforeRetry(error, call) {
    if (error.isFinal) throw error;
    const isFromService = !isProblem(error, "connection_failed", "unexpected_answer");
    const isRead = call.method === "GET" || call.route === "/v1/batch";
    const isMove = call.route.endsWith("/moves");
    if (!isRead && !(isMove && error.isTemporary)) {
      const count = (this.#failedWrites.get(call) ?? 0) + Number(isFromService);
      this.#failedWrites.set(call, count);
      if (count >= MAX_WRITE_ATTEMPTS || error.retryAfter > MAX_RETRY_AFTER_SECONDS) throw error;
    }
    this.setTrouble(call, isFromService ? "failing" : "offline");
    const steps = isMove ? Math.min(call.failures, MAX_MOVE_BACKOFF_STEPS) : call.failures;
    await this.pauseBeforeRetry(backoffSeconds(error, steps), call.signal);
  }
}
