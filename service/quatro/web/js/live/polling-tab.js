// A browser has six connections to a host for all its tabs, and a long poll keeps one. So only the
// tab that was used last "has the line" and may hold any. Web Locks would do, but need HTTPS.

import { Interrupt } from "./pause.js";

const GIVEN_UP = "given up";

// Rings when this tab should ask again at once, and think again about how.
export const wakePolls = new Interrupt();

const channel = openChannel();
/** @type {number | null} Of all the tabs' claims, the highest has the line. */
let claim = null;

export const isPollingTab = () => claim !== null && (channel !== null || !document.hidden);

function openChannel() {
  try {
    return new BroadcastChannel("quatro:line");
  } catch {
    return null; // some browsers forbid it together with storage
  }
}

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
addEventListener("pagehide", () => claim !== null && channel?.postMessage(GIVEN_UP));
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) claimPolling();
  wakePolls.fire();
});
claimPolling();
