/** @file This module has waits that can be cut short. */

/**
 * Wait this long, or until one of the signals aborts. An abort is not thrown.
 * @type {(seconds: number, ...signals: (AbortSignal | undefined)[]) => Promise<void>}
 */
export function pause(seconds, ...signals) {
  const anySignal = AbortSignal.any(signals.filter((signal) => signal !== undefined));
  return new Promise((resolve) => {
    const timer = setTimeout(finish, anySignal.aborted ? 0 : seconds * 1000);
    anySignal.addEventListener("abort", finish);

    function finish() {
      clearTimeout(timer);
      anySignal.removeEventListener("abort", finish);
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
