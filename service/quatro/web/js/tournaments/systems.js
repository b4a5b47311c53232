/** @file This module lists the tournament systems, and what the page does differently for each. */

/**
 * @import { Key } from "../words/words.js"
 *
 * @typedef {object} System
 * @property {Key} nameKey The text that names the system.
 * @property {Key} tieBreakHelpKey The text that explains its tie-break, under the standings.
 * @property {boolean} takesRounds True if the organiser may choose the number of rounds.
 * @property {"opponent" | "round"} crossTableBy What each column of the cross-table stands for.
 */

/**
 * Every system of the spec, in the order of the form for a new tournament.
 *
 * The type makes `tsc` fail if the spec has a system that is missing here.
 * @type {Record<Api.System, System>}
 */
export const SYSTEMS = {
  round_robin: {
    nameKey: "system.round_robin",
    tieBreakHelpKey: "tournament.tiebreak.round_robin",
    takesRounds: false,
    crossTableBy: "opponent",
  },
  swiss: {
    nameKey: "system.swiss",
    tieBreakHelpKey: "tournament.tiebreak.swiss",
    takesRounds: true,
    // A Swiss may have too many entrants for a square table.
    crossTableBy: "round",
  },
};

/**
 * Return the system with this name, or undefined if a later release of the service added it.
 * @type {(name: string) => System | undefined}
 */
export function findSystem(name) {
  return Object.hasOwn(SYSTEMS, name) ? SYSTEMS[/** @type {Api.System} */ (name)] : undefined;
}
