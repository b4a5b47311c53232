/**
 * Waits so long, or until one of the signals aborts.
 * @type {(seconds: number, ...signals: (AbortSignal | undefined)[]) => Promise<void>}
 */
export function pause(seconds, ...signals) {
  const early = AbortSignal.any(signals.filter((signal) => signal !== undefined));
  return new Promise((done) => {
    const timer = setTimeout(finish, early.aborted ? 0 : seconds * 1000);
    early.addEventListener("abort", finish);

    function finish() {
      clearTimeout(timer);
      early.removeEventListener("abort", finish);
      done();
    }
  });
}

// Ends the pauses and requests that took its signal, as often as it is rung.
export class Bell {
  #controller = new AbortController();

  get signal() {
    return this.#controller.signal;
  }

  ring() {
    const rung = this.#controller;
    this.#controller = new AbortController();
    rung.abort();
  }
}
