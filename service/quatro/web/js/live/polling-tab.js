/**
 * @file This module chooses the one tab that may hold long polls, which is the tab that was used
 * last.
 *
 * A browser has six connections to a host for all its tabs, and each long poll keeps one. Web Locks
 * could choose the tab, but they need HTTPS.
 */

import { Interrupt } from "./pause.js";

/** The polling tab sends this message as it closes, so that another tab takes over. */
const GIVEN_UP = "given up";

/**
 * This fires when the tab's polls should ask again at once, and check whether they may still wait.
 */
export const wakePolls = new Interrupt();

const channel = openChannel();
/**
 * This tab's claim, or null if it was outbid. The tab with the highest claim may long-poll.
 * @type {number | null}
 */
let claim = null;

/** Return true if this is the tab that may hold long polls. */
export const isPollingTab = () => claim !== null && (channel !== null || !document.hidden);

/** Return the channel to this site's other tabs, or null if the browser forbids it. */
function openChannel() {
  try {
    return new BroadcastChannel("quatro:line");
  } catch {
    // Some browsers forbid the channel together with storage.
    return null;
  }
}

/**
 * Claim the long polls for this tab, and tell the others. A hidden tab's claim loses to any visible
 * one's.
 */
function claimPolling() {
  const hadClaim = claim !== null;
  claim = (document.hidden ? 0 : Date.now()) + Math.random();
  channel?.postMessage(claim);
  if (!hadClaim) wakePolls.fire();
}

channel?.addEventListener("message", ({ data }) => {
  if (data === GIVEN_UP) return claimPolling();
  if (claim === null) return;
  if (data < claim) return channel.postMessage(claim);
  claim = null;
  wakePolls.fire();
});

for (const type of ["click", "keydown"]) addEventListener(type, claimPolling, { capture: true });
addEventListener("focus", claimPolling);
addEventListener("pageshow", claimPolling);
addEventListener("online", () => wakePolls.fire());
addEventListener("pagehide", () => {
  if (claim !== null) channel?.postMessage(GIVEN_UP);
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) claimPolling();
  wakePolls.fire();
});
claimPolling();
