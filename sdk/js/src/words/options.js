/** @file This module words a game's options. */

import { joinFacts } from "./words.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Words } from "./words.js"
 */

/** A game with a target score has this many rounds, unless it was given fewer. */
const MAX_ROUNDS = 50;

/**
 * Return true if the game is played to a target score, with no limit on its rounds but the
 * service's.
 * @param {Api.Options} options
 */
export const isOpenEnded = ({ rounds, target_score }) =>
  target_score !== null && rounds === MAX_ROUNDS;

/** @type {(words: Words, seconds: number | null) => string} */
export const describeClock = (words, seconds) =>
  seconds
    ? words.t("options.clock", { time: words.formatDuration(seconds) })
    : words.t("options.no_clock");

/**
 * Return a game's options in one line, such as "rated · 1 round · 1 minute a turn".
 * @param {Words} words
 * @param {Api.Game} game
 */
export function describeGameOptions(words, { options, rated, custom }) {
  return joinFacts(
    rated && words.t("options.rated"),
    !isOpenEnded(options) && words.t("options.rounds", { count: options.rounds }),
    options.target_score !== null && words.t("options.target", { count: options.target_score }),
    options.scoring === "tiles" && words.t("options.tiles"),
    describeClock(words, options.turn_seconds),
    custom && words.t("options.custom"),
  );
}
