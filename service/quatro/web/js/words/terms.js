// The terms of a game or a tournament, for someone who may join it.

import { duration, facts, maybe, t } from "./words.js";

const MOST_ROUNDS = 50; // what a game with a target has, unless it was given fewer
const SHORTEST_OFFER = 600;
const WEEK = 7 * 86400;

/** @param {Api.Options} options */
export const isOpenEnded = ({ rounds, target_score }) =>
  target_score !== null && rounds === MOST_ROUNDS;

/** @param {number | null} seconds */
const clock = (seconds) =>
  seconds ? t("terms.clock", { time: duration(seconds) }) : t("terms.no_clock");

/**
 * How long a challenge or an offer of a rematch stands.
 * @param {Api.Options} options
 */
export const offerTime = ({ turn_seconds }) =>
  duration(Math.max(turn_seconds ?? WEEK, SHORTEST_OFFER));

/** @param {Api.Game} game */
export function gameTerms({ options, rated, custom }) {
  return facts(
    rated && t("terms.rated"),
    !isOpenEnded(options) && t("terms.rounds", { count: options.rounds }),
    options.target_score !== null && t("terms.target", { count: options.target_score }),
    options.scoring === "tiles" && t("terms.tiles"),
    clock(options.turn_seconds),
    custom && t("terms.custom"),
  );
}

/** @param {Api.Tournament} tournament */
export function tournamentTerms({ options }) {
  return facts(
    maybe(`system.${options.system}`),
    t("terms.games", { count: options.games }),
    clock(options.turn_seconds),
    options.pause_seconds > 0 && t("terms.rest", { time: duration(options.pause_seconds) }),
  );
}

/** @param {Api.Tournament} tournament */
export function tournamentStatus({ status, round, rounds, entrants }) {
  const values = { round: round ?? 1, rounds, count: entrants };
  return maybe(`tournament.status.${status}`, values) ?? status;
}
