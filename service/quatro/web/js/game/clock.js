import { serviceTime } from "../live/connection.js";
import { setText } from "../ui/dom.js";

const LOW_SECONDS = 10;
const RESERVE_SECONDS = 15;

/**
 * How long the page may spend on showing things. What is left is the player's: 15 seconds, or three
 * quarters of a short turn.
 * @param {Api.Game} game
 */
export function secondsToSpare({ deadline, options: { turn_seconds: turn } }) {
  if (!turn) return Infinity;
  const left = deadline ? (Date.parse(deadline) - serviceTime()) / 1000 : turn;
  return Math.max(0, left - Math.min(RESERVE_SECONDS, 0.75 * turn));
}

/** @type {(element: HTMLElement, deadline: () => string | null, signal: AbortSignal) => void} */
export function runClock(element, deadline, signal) {
  function tick() {
    const left = Math.ceil((Date.parse(deadline() ?? "") - serviceTime()) / 1000);
    setText(element, Number.isNaN(left) ? "" : digits(Math.max(0, left)));
    element.classList.toggle("low", left <= LOW_SECONDS);
  }
  const ticking = setInterval(tick, 250);
  signal.addEventListener("abort", () => clearInterval(ticking));
  tick();
}

/** @param {number} seconds */
function digits(seconds) {
  /** @param {number} count */
  const two = (count) => String(Math.floor(count) % 60).padStart(2, "0");
  const head =
    seconds < 3600
      ? Math.floor(seconds / 60)
      : `${Math.floor(seconds / 3600)}:${two(seconds / 60)}`;
  return `${head}:${two(seconds)}`;
}
