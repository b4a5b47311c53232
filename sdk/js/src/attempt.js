/** @file This module limits the time of one attempt at a request, and reads its answer's body. */

import { QuatroError } from "./errors.js";

/** An Attempt is one try at a request. Close it, or its connection may stay open. */
export class Attempt {
  #controller = new AbortController();
  #abort = () => this.#controller.abort();
  #host;
  #callerSignal;

  /**
   * @param {string} host
   * @param {AbortSignal} [callerSignal]
   */
  constructor(host, callerSignal) {
    callerSignal?.throwIfAborted();
    this.#host = host;
    this.#callerSignal = callerSignal;
    // Node 20 would keep every signal that `AbortSignal.any` makes, while the caller's lives.
    callerSignal?.addEventListener("abort", this.#abort);
  }

  /** The signal to give to `fetch`. */
  get signal() {
    return this.#controller.signal;
  }

  /**
   * Return the result of a network step, or throw `connection_failed` if it fails or is late.
   * @template Result
   * @param {number} seconds
   * @param {Promise<Result>} step
   */
  async within(seconds, step) {
    // A timer with a longer delay than this would fire at once.
    const timer = setTimeout(this.#abort, Math.min(seconds * 1000, 2 ** 31 - 1));
    try {
      return await step;
    } catch (cause) {
      this.#callerSignal?.throwIfAborted();
      const why = this.signal.aborted
        ? ` in ${seconds} seconds`
        : "; is the service running there?";
      const detail = `No answer from ${this.#host}${why}`;
      throw new QuatroError({ status: 0, code: "connection_failed", detail }, { cause });
    } finally {
      clearTimeout(timer);
    }
  }

  /**
   * Yield a body's pieces as they arrive, allowing this many seconds for each.
   * @type {(response: Response, seconds: number) => AsyncGenerator<Uint8Array, void>}
   */
  async *chunks(response, seconds) {
    const reader = response.body?.getReader();
    while (reader) {
      const { done, value } = await this.within(seconds, reader.read());
      if (done) return;
      yield value;
    }
  }

  /**
   * Yield a body's lines without their ends, and throw if it stops in the middle of one.
   * @type {(response: Response, seconds: number) => AsyncGenerator<string, void>}
   */
  async *lines(response, seconds) {
    const decoder = new TextDecoder();
    let rest = "";
    for await (const chunk of this.chunks(response, seconds)) {
      const lines = (rest + decoder.decode(chunk, { stream: true })).split(/\r?\n/);
      rest = lines.pop() ?? "";
      for (const line of lines) {
        this.#callerSignal?.throwIfAborted();
        yield line;
      }
    }
    if (!rest.trim()) return;
    const detail = `The answer from ${this.#host} ends in the middle of a line`;
    throw new QuatroError({ status: 0, code: "connection_failed", detail });
  }

  close() {
    this.#callerSignal?.removeEventListener("abort", this.#abort);
    this.#abort();
  }
}
