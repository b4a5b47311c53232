/** @file This module says what people, bots and tiles are called. */

import { formatList, t, textIfKnown } from "./words.js";

/** Within a sentence, a longer name is cut short. */
const MAX_NAME_LETTERS = 20;
const LETTER_SEGMENTER = new Intl.Segmenter();

/** @type {Record<string, string>} */
const COLORS = { R: "red", G: "green", B: "blue", Y: "yellow" };
/** @type {Record<string, string>} */
const ACTIONS = { S: "swap", P: "push", M: "minus_two" };

/** @type {Api.Level[]} */
export const BOT_LEVELS = ["random", "casual", "careful", "expert"];

/**
 * Return the bots' levels as the options of a select.
 * @type {() => [string, string][]}
 */
export const botLevelChoices = () => BOT_LEVELS.map((level) => [level, t(`level.${level}`)]);

/** @typedef {{name: string, bot?: string | null}} Named */

/**
 * Return a name that is fit to go into a sentence: cut short if it is long, and between isolation
 * marks.
 *
 * The marks keep a right-to-left name from turning the sentence around it.
 * @param {string} name
 */
export function inlineName(name) {
  const letters = Array.from(LETTER_SEGMENTER.segment(name), ({ segment }) => segment);
  const shown =
    letters.length > MAX_NAME_LETTERS
      ? `${letters.slice(0, MAX_NAME_LETTERS - 2).join("")}…`
      : name;
  return `\u2068${shown}\u2069`;
}

/**
 * Return the name to show for a person or a bot.
 *
 * The names that the service gives to bots and guests are in English, so those are translated.
 * @param {Named} named
 */
export function displayName({ name, bot }) {
  if (bot) return textIfKnown(`bot.${bot}`) ?? name;
  return name === "Guest" ? t("guest") : name;
}

/**
 * Return a display name with the handle after it, as in "José (jose)", or the handle if that is all.
 *
 * A display name is neither unique nor verified, and the handle is both.
 * @type {(handle: string, shown?: string | null) => string}
 */
export const withHandle = (handle, shown) =>
  shown && shown !== handle ? `${inlineName(shown)} (${handle})` : handle;

/**
 * These are the display names that `fetchDisplayNames` has found, by handle.
 * @type {Map<string, string | null>}
 */
export const knownDisplayNames = new Map();

/**
 * Return what to call a registered player in a sentence, with their display name if there is one.
 * @type {(handle: string, shown?: string | null) => string}
 */
export const inlineHandle = (handle, shown = knownDisplayNames.get(handle)) =>
  shown && shown !== handle ? withHandle(handle, shown) : inlineName(handle);

/**
 * Return what to call the host of a challenge, in a sentence.
 * @param {{seats: Api.Game["seats"]}} game
 */
export const hostName = ({ seats: [{ player, name }] }) => inlineHandle(player ?? name, name);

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
    [displayName(each), each.display_name ?? each.name].map(skeleton),
  );
  return new Map(
    standings.map((each, index) => {
      const { name, display_name: shown } = each;
      if (!shown) return [name, displayName(each)];
      const own = skeleton(shown);
      const isAlike = claims.some((names, other) => other !== index && names.includes(own));
      return [name, isAlike ? withHandle(name, shown) : inlineName(shown)];
    }),
  );
}

/**
 * Return the name to show for a seat, with a number if an earlier seat has the same name.
 * @type {(named: Named, seats: (Named | null)[]) => string}
 */
export function seatName(named, seats) {
  const namesakeIndex = seats.filter((each) => each?.name === named.name).indexOf(named);
  return namesakeIndex > 0 ? `${displayName(named)} ${namesakeIndex + 1}` : displayName(named);
}

/**
 * Return the names of some of a game's seats as a list for a sentence, such as "Ada and Bo".
 * @type {(someSeats: Named[], seats?: Named[]) => string}
 */
export const listNames = (someSeats, seats = someSeats) =>
  formatList(someSeats.map((each) => inlineName(seatName(each, seats))));

/**
 * Return the tile that has this code, such as "R3P".
 * @type {(code: string) => Api.Tile}
 */
export function parseTile(code) {
  return {
    code,
    color: COLORS[code[0]],
    number: Number(code[1]),
    action: ACTIONS[code[2]] ?? null,
  };
}

/** @param {Api.Tile} tile */
export const colorName = ({ color }) => textIfKnown(`color.${color}`) ?? color;

/**
 * Return a tile's name, such as "red 3 (push)".
 * @param {Api.Tile} tile
 */
export function tileName(tile) {
  const name = t("tile", { color: colorName(tile), number: tile.number });
  return tile.action ? `${name} (${textIfKnown(`action.${tile.action}`) ?? tile.action})` : name;
}

/**
 * Return the tiles' names as a list for a sentence, each with an article if the language needs one.
 * @param {Api.Tile[]} tiles
 */
export const listTiles = (...tiles) =>
  formatList(tiles.map((tile) => t("the_tile", { tile: tileName(tile) })));
