/** @file This module counts down to a deadline, and says how much of a turn the page may use up. */

import { setText } from "../ui/dom.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Connection } from "../live/connection.js"
 */

const LOW_TIME_SECONDS = 10;
const PLAYER_RESERVE_SECONDS = 15;

/**
 * Return how many seconds of the current turn the page may spend on showing earlier moves.
 *
 * The rest is kept for the player: 15 seconds, or three quarters of a short turn.
 * @param {Connection} connection
 * @param {Api.Game} game
 */
export function secondsToSpare(connection, { deadline, options: { turn_seconds: turnSeconds } }) {
  if (!turnSeconds) return Infinity;
  const secondsLeft = deadline
    ? (Date.parse(deadline) - connection.serverTime()) / 1000
    : turnSeconds;
  return Math.max(0, secondsLeft - Math.min(PLAYER_RESERVE_SECONDS, 0.75 * turnSeconds));
}

/**
 * Show in the element the time left until the deadline, and keep it ticking until the signal
 * aborts.
 * @type {(connection: Connection, element: HTMLElement, deadline: () => string | null,
 *   signal: AbortSignal) => void}
 */
export function runClock(connection, element, deadline, signal) {
  function tick() {
    const secondsLeft = Math.ceil((Date.parse(deadline() ?? "") - connection.serverTime()) / 1000);
    setText(element, Number.isNaN(secondsLeft) ? "" : formatClock(Math.max(0, secondsLeft)));
    element.classList.toggle("low", secondsLeft <= LOW_TIME_SECONDS);
  }
  const timer = setInterval(tick, 250);
  signal.addEventListener("abort", () => clearInterval(timer));
  tick();
}

/**
 * Format seconds as `m:ss`, or as `h:mm:ss` from one hour up.
 * @param {number} seconds
 */
function formatClock(seconds) {
  /** @param {number} count */
  const twoDigits = (count) => String(Math.floor(count) % 60).padStart(2, "0");
  const head =
    seconds < 3600
      ? Math.floor(seconds / 60)
      : `${Math.floor(seconds / 3600)}:${twoDigits(seconds / 60)}`;
  return `${head}:${twoDigits(seconds)}`;
}
