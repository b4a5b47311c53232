/** @file This module has waits that can be cut short. */

/**
 * Wait this long, or until one of the signals aborts. An abort is not thrown.
 * @type {(seconds: number, ...signals: (AbortSignal | undefined)[]) => Promise<void>}
 */
export function pause(seconds, ...signals) {
  return new Promise((resolve) => {
    if (signals.some((signal) => signal?.aborted)) return resolve();
    const timer = setTimeout(finish, seconds * 1000);
    for (const signal of signals) signal?.addEventListener("abort", finish);

    function finish() {
      clearTimeout(timer);
      for (const signal of signals) signal?.removeEventListener("abort", finish);
      resolve();
    }
  });
}

/** An Interrupt is an AbortController that can be used again and again. */
export class Interrupt {
  #controller = new AbortController();

  get signal() {
    return this.#controller.signal;
  }

  /** End the pauses and requests that hold the current signal, and start a new signal. */
  fire() {
    const fired = this.#controller;
    this.#controller = new AbortController();
    fired.abort();
  }
}
