/** @file This module words the options of a game or a tournament, for someone who may join it. */

import { findSystem } from "../tournaments/systems.js";
import { formatDuration, joinFacts, t, textIfKnown } from "./words.js";

/** A game with a target score has this many rounds, unless it was given fewer. */
const MAX_ROUNDS = 50;
const MIN_OFFER_SECONDS = 600;
const WEEK_SECONDS = 7 * 86400;

/**
 * Return true if the game is played to a target score, with no limit on its rounds but the
 * service's.
 * @param {Api.Options} options
 */
export const isOpenEnded = ({ rounds, target_score }) =>
  target_score !== null && rounds === MAX_ROUNDS;

/** @param {number | null} seconds */
const describeClock = (seconds) =>
  seconds ? t("options.clock", { time: formatDuration(seconds) }) : t("options.no_clock");

/**
 * Return in words how long a challenge or an offer of a rematch stands.
 * @param {Api.Options} options
 */
export const describeOfferLifetime = ({ turn_seconds }) =>
  formatDuration(Math.max(turn_seconds ?? WEEK_SECONDS, MIN_OFFER_SECONDS));

/**
 * Return a game's options in one line, such as "rated · 1 round · 1 minute a turn".
 * @param {Api.Game} game
 */
export function describeGameOptions({ options, rated, custom }) {
  return joinFacts(
    rated && t("options.rated"),
    !isOpenEnded(options) && t("options.rounds", { count: options.rounds }),
    options.target_score !== null && t("options.target", { count: options.target_score }),
    options.scoring === "tiles" && t("options.tiles"),
    describeClock(options.turn_seconds),
    custom && t("options.custom"),
  );
}

/**
 * Return a tournament's system, games, clock and pause in one line.
 * @param {Api.Tournament} tournament
 */
export function describeTournamentOptions({ options }) {
  const system = findSystem(options.system);
  return joinFacts(
    system && t(system.nameKey),
    t("options.games", { count: options.games }),
    describeClock(options.turn_seconds),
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
