// A browser has six connections to a host for all its tabs, and a long poll keeps one. So only the
// tab that was used last "has the line" and may hold any. Web Locks would do, but need HTTPS.

import { Bell } from "./pause.js";

const GIVEN_UP = "given up";

// Rings when this tab should ask again at once, and think again about how.
export const wake = new Bell();

const channel = openChannel();
/** @type {number | null} Of all the tabs' claims, the highest has the line. */
let claim = null;

export const hasLine = () => claim !== null && (channel !== null || !document.hidden);

function openChannel() {
  try {
    return new BroadcastChannel("quatro:line");
  } catch {
    return null; // some browsers forbid it together with storage
  }
}

function takeLine() {
  const had = claim !== null;
  claim = (document.hidden ? 0 : Date.now()) + Math.random();
  channel?.postMessage(claim);
  if (!had) wake.ring();
}

channel?.addEventListener("message", ({ data }) => {
  if (data === GIVEN_UP) return takeLine();
  if (claim === null) return;
  if (data < claim) return channel.postMessage(claim);
  claim = null;
  wake.ring();
});

for (const use of ["click", "keydown"]) addEventListener(use, takeLine, { capture: true });
addEventListener("focus", takeLine);
addEventListener("pageshow", takeLine);
addEventListener("online", () => wake.ring());
addEventListener("pagehide", () => claim !== null && channel?.postMessage(GIVEN_UP));
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) takeLine();
  wake.ring();
});
takeLine();
