/** @file This module says what people and bots are called, in the page's language. */

import {
  displayName,
  inlineName,
  nameInSentence,
  seatName,
  withHandle,
} from "../../sdk/src/words/names.js";
import { formatList, languages, t, words } from "./words.js";

/** @import { Named } from "../../sdk/src/words/names.js" */

/** @type {Api.Level[]} */
export const BOT_LEVELS = ["random", "casual", "careful", "expert"];

/**
 * Return the bots' levels as the options of a select.
 * @type {() => [string, string][]}
 */
export const botLevelChoices = () => BOT_LEVELS.map((level) => [level, t(`level.${level}`)]);

/**
 * Return what to call a registered player in a sentence, with their display name if there is one.
 * @type {(handle: string, shown?: string | null) => string}
 */
export const inlineHandle = (handle, shown) => nameInSentence(words, handle, shown);

/**
 * Return what to call the host of a challenge, in a sentence.
 * @param {{seats: Api.Game["seats"]}} game
 */
export const hostName = ({ seats: [{ player, name }] }) => inlineHandle(player ?? name, name);

/**
 * Return the level of the bot that enters tournaments under this name, or undefined for a person.
 * @param {string} name
 */
export const entrantBot = (name) =>
  BOT_LEVELS.find((level) => languages.en[`bot.${level}`] === name);

/**
 * Return what to call an entrant of whom only the name is known.
 * @param {string} name
 */
export function entrantName(name) {
  const bot = entrantBot(name);
  return bot ? displayName(words, { name, bot }) : inlineHandle(name);
}

/**
 * Return what to call each of a tournament's entrants, by handle.
 *
 * A display name gets its handle only if it reads like another entrant's name or handle.
 * @type {(standings: Api.Standing[]) => Map<string, string>}
 */
export function entrantNames(standings) {
  /** @param {string} text */
  const skeleton = (text) =>
    inlineName(text)
      .normalize("NFKD")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, "");
  const claims = standings.map((each) =>
    [displayName(words, each), each.display_name ?? each.name].map(skeleton),
  );
  return new Map(
    standings.map((each, index) => {
      const { name, display_name: shown } = each;
      if (!shown) return [name, displayName(words, each)];
      const own = skeleton(shown);
      const isAlike = claims.some((names, other) => other !== index && names.includes(own));
      return [name, isAlike ? withHandle(name, shown) : inlineName(shown)];
    }),
  );
}

/**
 * Return the names of some of a game's seats as a list for a sentence, such as "Ada and Bo".
 * @type {(someSeats: Named[], seats?: Named[]) => string}
 */
export const listNames = (someSeats, seats = someSeats) =>
  formatList(someSeats.map((each) => inlineName(seatName(words, each, seats))));
