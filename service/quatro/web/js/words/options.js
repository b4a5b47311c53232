// The terms of a game or a tournament, for someone who may join it.

import { formatDuration, joinFacts, t, textIfKnown } from "./words.js";

const MAX_ROUNDS = 50; // what a game with a target has, unless it was given fewer
const MIN_OFFER_SECONDS = 600;
const WEEK_SECONDS = 7 * 86400;

/** @param {Api.Options} options */
export const isOpenEnded = ({ rounds, target_score }) =>
  target_score !== null && rounds === MAX_ROUNDS;

/** @param {number | null} seconds */
const describeClock = (seconds) =>
  seconds ? t("options.clock", { time: formatDuration(seconds) }) : t("options.no_clock");

/**
 * How long a challenge or an offer of a rematch stands.
 * @param {Api.Options} options
 */
export const describeOfferLifetime = ({ turn_seconds }) =>
  formatDuration(Math.max(turn_seconds ?? WEEK_SECONDS, MIN_OFFER_SECONDS));

/** @param {Api.Game} game */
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

/** @param {Api.Tournament} tournament */
export function describeTournamentOptions({ options }) {
  return joinFacts(
    textIfKnown(`system.${options.system}`),
    t("options.games", { count: options.games }),
    describeClock(options.turn_seconds),
    options.pause_seconds > 0 && t("options.rest", { time: formatDuration(options.pause_seconds) }),
  );
}

/** @param {Api.Tournament} tournament */
export function describeTournamentStatus({ status, round, rounds, entrants }) {
  const values = { round: round ?? 1, rounds, count: entrants };
  return textIfKnown(`tournament.status.${status}`, values) ?? status;
}
