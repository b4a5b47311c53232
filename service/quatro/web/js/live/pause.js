/**
 * Waits so long, or until one of the signals aborts.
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

// Ends the pauses and requests that took its signal, as often as it is rung.
export class Interrupt {
  #controller = new AbortController();

  get signal() {
    return this.#controller.signal;
  }

  fire() {
    const fired = this.#controller;
    this.#controller = new AbortController();
    fired.abort();
  }
}
