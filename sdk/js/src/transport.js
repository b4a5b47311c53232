/** @file This module sends requests, and retries them in such a way that a write acts only once. */

import { Attempt } from "./attempt.js";
import { errorFromResponse, parseOrNull, QuatroError } from "./errors.js";
import { pause } from "./pause.js";
import { buildRequest, checkToken, normalizeUrl, queryString } from "./request.js";
import { waitIfTemporary } from "./retries.js";

/**
 * @import { CallOptions, Operation, StreamOptions } from "./request.js"
 * @import { Call } from "./retries.js"
 */

/**
 * @typedef {object} ClientOptions
 * @property {string | null | undefined} [token] A seat's or a player's. With none, you spectate.
 * @property {number} [retries] How many more attempts may follow a failed one. It is 5 by default.
 * @property {number} [timeoutSeconds] The time for each attempt, on top of any wait that you ask
 *   for. It is 10 by default.
 * @property {number} [silenceSeconds] A stream reconnects after this long without a heartbeat. It
 *   is 35 by default.
 * @property {typeof fetch} [fetch] This is used in place of the global `fetch`.
 * @property {(error: QuatroError, call: Call) => Promise<void> | void} [beforeRetry] This replaces
 *   the choice of what to retry, and the pause. Return when it is time to try again, or throw.
 * @property {(call: Call, error?: unknown) => void} [afterCall] This is called once a call has
 *   worked, or has ended with `error`. A stream counts as having worked each time it connects.
 */

const DEFAULT_WAIT_SECONDS = 25;
const RECONNECT_SECONDS = 0.2;

/** A Transport makes the requests of one client. */
export class Transport {
  /** What the service's answers have shown. The clients that `withToken` makes share this. */
  contact = { hasAnswered: false, clockOffsetMs: 0 };
  #options;
  #host;

  /**
   * @param {string | URL} url
   * @param {ClientOptions} options
   */
  constructor(url, options) {
    this.url = normalizeUrl(url);
    if (typeof options !== "object") throw new TypeError("Give the token as { token }");
    checkToken(options.token);
    const { retries = 5, timeoutSeconds = 10, silenceSeconds = 35 } = options;
    this.#options = { ...options, retries, timeoutSeconds, silenceSeconds };
    this.#host = new URL(this.url).host;
  }

  /** @returns {ClientOptions} */
  get options() {
    return this.#options;
  }

  /**
   * Make a request, with retries, and return its answer.
   * @type {(operation: Operation, options?: CallOptions) => Promise<any>}
   */
  async request(operation, options = {}) {
    const { request, call, retries } = this.#begin(operation, options);
    for (;;) {
      const attempt = this.#newAttempt(call);
      try {
        const answer = await this.#read(await this.#open(request, attempt), operation, attempt);
        this.#options.afterCall?.(call);
        return answer;
      } catch (error) {
        await this.#recover(error, call, retries);
      } finally {
        attempt.close();
      }
    }
  }

  /**
   * Yield each item of an answer in JSON lines. It is retried only until the first item.
   * @type {(operation: Operation, options?: CallOptions) => AsyncGenerator<any, void>}
   */
  async *lines(operation, options = {}) {
    let { request, call, retries } = this.#begin(operation, options);
    for (;;) {
      const attempt = this.#newAttempt(call);
      try {
        const response = await this.#open(request, attempt);
        for await (const line of attempt.lines(response, this.#options.silenceSeconds)) {
          if (!line.trim()) continue;
          retries = 0; // Another attempt would repeat items.
          yield this.#parse(line);
        }
        return this.#options.afterCall?.(call);
      } catch (error) {
        await this.#recover(error, call, retries);
      } finally {
        attempt.close();
      }
    }
  }

  /**
   * Yield the Updates of a game's stream until the game ends, and resume it whenever it is cut.
   * @type {(operation: Operation, options?: StreamOptions) =>
   *   AsyncGenerator<import("../types/models.js").Update, void>}
   */
  async *updates(operation, options = {}) {
    let { request, call, retries } = this.#begin(operation, options);
    for (;;) {
      const attempt = this.#newAttempt(call);
      try {
        const response = await this.#open(request, attempt);
        this.#options.afterCall?.(call);
        if (response.status === 204) return;
        if (!hasType(response, "text/event-stream")) throw this.#notTheApi();
        // The address has proved right, so any later outage is waited out, however long it is.
        [retries, call.failures] = [Infinity, 0];
        for await (const line of attempt.lines(response, this.#options.silenceSeconds)) {
          // The service writes each Update on one line.
          if (!line.startsWith("data:")) continue;
          const update = this.#parse(line.slice("data:".length));
          const { version, result } = update.game;
          request.query.after = version;
          yield update;
          if (result) return;
        }
        await pause(RECONNECT_SECONDS, call.signal);
      } catch (error) {
        const isAhead =
          error instanceof QuatroError && error.errors.after && request.query.after > 0;
        if (options.restart && isAhead) request.query.after = 0;
        else await this.#recover(error, call, retries);
      } finally {
        attempt.close();
      }
    }
  }

  /**
   * Return a call's request, the record of its attempts, and how many retries it may have.
   * @param {Operation} operation
   * @param {CallOptions} options
   */
  #begin(operation, options) {
    const request = buildRequest(operation, options, this.#options.token);
    const { method, route } = request;
    const call = { method, route, failures: 0, signal: options.signal };
    return { request, call, retries: options.retries ?? this.#options.retries };
  }

  /**
   * Return a new attempt, or end the call if its signal has aborted.
   * @param {Call} call
   */
  #newAttempt(call) {
    if (call.signal?.aborted) this.#options.afterCall?.(call, call.signal.reason);
    return new Attempt(this.#host, call.signal);
  }

  /**
   * Send a request once, and return its response if that is a success.
   * @type {(request: ReturnType<typeof buildRequest>, attempt: Attempt) => Promise<Response>}
   */
  async #open({ method, path, query, headers, body }, attempt) {
    const { timeoutSeconds, fetch: send = fetch } = this.#options;
    const waitSeconds = query.wait ? Number(query.timeout ?? DEFAULT_WAIT_SECONDS) : 0;
    const sent = send(this.url + path + queryString(query), {
      method,
      headers,
      body,
      signal: attempt.signal,
      // A redirect would carry a batch's tokens to wherever it leads.
      redirect: "manual",
      // With the cache, a second tab's GET of the same URL would wait behind the first.
      cache: method === "GET" ? "no-store" : "default",
    });
    const response = await attempt.within(timeoutSeconds + waitSeconds, sent);
    if (!response.ok) {
      const text = await attempt.within(timeoutSeconds, response.text());
      throw errorFromResponse(response, text, this.#host);
    }
    if (hasType(response, "text/html")) throw this.#notTheApi();
    // The header is only good to a second, so this device's clock is trusted unless it is well out.
    const offsetMs = Date.parse(response.headers.get("Date") ?? "") + 500 - Date.now();
    this.contact.clockOffsetMs = Math.abs(offsetMs) > 2000 ? offsetMs : 0;
    this.contact.hasAnswered = true;
    return response;
  }

  /**
   * Return a response's body, in the form that the operation gives.
   * @type {(response: Response, operation: Operation, attempt: Attempt) => Promise<unknown>}
   */
  async #read(response, { answer }, attempt) {
    const { timeoutSeconds } = this.#options;
    if (answer === "bytes") {
      // A download may be long, so the time limit is for each piece.
      /** @type {any[]} */
      const chunks = [];
      for await (const chunk of attempt.chunks(response, timeoutSeconds)) chunks.push(chunk);
      return new Uint8Array(await new Blob(chunks).arrayBuffer());
    }
    const text = await attempt.within(timeoutSeconds, response.text());
    if (answer === "nothing") return;
    return answer === "text" ? text : this.#parse(text);
  }

  /** @type {(text: string) => any} */
  #parse(text) {
    const value = parseOrNull(text);
    if (value === null) throw this.#notTheApi();
    return value;
  }

  /**
   * Return the error for a success that did not come from the API.
   *
   * At first that means a wrong URL. Later it is something in between, such as a hotel's sign-in
   * page, and the status 0 has the request retried.
   */
  #notTheApi() {
    const detail = `${this.#host} did not answer as the Quatro API does; is this a Quatro server?`;
    const status = this.contact.hasAnswered ? 0 : 200;
    return new QuatroError({ status, code: "unexpected_answer", detail });
  }

  /**
   * Wait until a failed call may try again, or else end it by throwing.
   * @type {(error: unknown, call: Call, retries: number) => Promise<void>}
   */
  async #recover(error, call, retries) {
    const { beforeRetry = waitIfTemporary, afterCall } = this.#options;
    try {
      call.failures += 1;
      if (!(error instanceof QuatroError) || call.failures > retries) throw error;
      await beforeRetry(error, call);
    } catch (lastError) {
      afterCall?.(call, lastError);
      throw lastError;
    }
  }
}

/** @type {(response: Response, mediaType: string) => boolean} */
const hasType = ({ headers }, mediaType) =>
  Boolean(headers.get("Content-Type")?.toLowerCase().includes(mediaType));
