/**
 * @file This module chooses the one tab that may hold long polls, which is the tab that was used
 * last.
 *
 * A browser has six connections to a host for all its tabs, and each long poll keeps one. Web Locks
 * could choose the tab, but they need HTTPS.
 */

import { Interrupt } from "../pause.js";

/** The polling tab sends this message as it closes, so that another tab takes over. */
const GIVEN_UP = "given up";

/** A PollingTab is this tab's part in choosing which tab may long-poll one service. */
export class PollingTab {
  /** This fires when the polls should ask again at once, and check whether they may still wait. */
  wake = new Interrupt();
  /**
   * This tab's claim, or null if it was outbid. The tab with the highest claim may long-poll.
   * @type {number | null}
   */
  #claim = null;
  #channel;

  /**
   * @param {string} url
   * @param {AbortSignal} signal Aborting it removes the listeners, and gives the polls up.
   */
  constructor(url, signal) {
    const channel = (this.#channel = openChannel(`quatro:line:${url}`));
    const claim = () => this.#claimPolling();
    const giveUp = () => this.#claim !== null && channel?.postMessage(GIVEN_UP);
    channel?.addEventListener("message", ({ data }) => this.#onMessage(data), { signal });
    for (const type of ["click", "keydown"])
      addEventListener(type, claim, { capture: true, signal });
    for (const type of ["focus", "pageshow"]) addEventListener(type, claim, { signal });
    addEventListener("online", () => this.wake.fire(), { signal });
    addEventListener("pagehide", giveUp, { signal });
    const onVisibilityChange = () => {
      if (!document.hidden) claim();
      this.wake.fire();
    };
    document.addEventListener("visibilitychange", onVisibilityChange, { signal });
    signal.addEventListener("abort", () => {
      giveUp();
      channel?.close();
    });
    claim();
  }

  /** True if this is the tab that may hold long polls. */
  get isChosen() {
    return this.#claim !== null && (this.#channel !== null || !document.hidden);
  }

  /**
   * Claim the long polls for this tab, and tell the others. A hidden tab's claim loses to any
   * visible one's.
   */
  #claimPolling() {
    const hadClaim = this.#claim !== null;
    this.#claim = (document.hidden ? 0 : Date.now()) + Math.random();
    this.#channel?.postMessage(this.#claim);
    if (!hadClaim) this.wake.fire();
  }

  /** @param {number | "given up"} message */
  #onMessage(message) {
    if (message === GIVEN_UP) return this.#claimPolling();
    if (this.#claim === null) return;
    if (message < this.#claim) return this.#channel?.postMessage(this.#claim);
    this.#claim = null;
    this.wake.fire();
  }
}

/**
 * Return the channel to this site's other tabs, or null if the browser forbids it.
 * @param {string} name
 */
function openChannel(name) {
  try {
    return new BroadcastChannel(name);
  } catch {
    // Some browsers forbid the channel together with storage.
    return null;
  }
}
