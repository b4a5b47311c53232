/** @file This module words a tournament's options and status, and how long an offer stands. */

import { describeClock } from "../../sdk/src/words/options.js";
import { joinFacts } from "../../sdk/src/words/words.js";
import { findSystem } from "../tournaments/systems.js";
import { formatDuration, t, textIfKnown, words } from "./words.js";

const MIN_OFFER_SECONDS = 600;
const WEEK_SECONDS = 7 * 86400;

/**
 * Return in words how long a challenge or an offer of a rematch stands.
 * @param {Api.Options} options
 */
export const describeOfferLifetime = ({ turn_seconds }) =>
  formatDuration(Math.max(turn_seconds ?? WEEK_SECONDS, MIN_OFFER_SECONDS));

/**
 * Return a tournament's system, games, clock and pause in one line.
 * @param {Api.Tournament} tournament
 */
export function describeTournamentOptions({ options }) {
  const system = findSystem(options.system);
  return joinFacts(
    system && t(system.nameKey),
    t("options.games", { count: options.games }),
    describeClock(words, options.turn_seconds),
    options.pause_seconds > 0 && t("options.rest", { time: formatDuration(options.pause_seconds) }),
  );
}

/**
 * Return a few words on how far a tournament is, such as "Round 2 of 5".
 * @param {Api.Tournament} tournament
 */
export function describeTournamentStatus({ status, round, rounds, entrants }) {
  const values = { round: round ?? 1, rounds, count: entrants };
  return textIfKnown(`tournament.status.${status}`, values) ?? status;
}
