/** @file This module says what people, bots and tiles are called. */

/**
 * @import * as Api from "../../types/models.js"
 * @import { Words } from "./words.js"
 */

/** Within a sentence, a longer name is cut short. */
const MAX_NAME_LETTERS = 20;
const LETTER_SEGMENTER = new Intl.Segmenter();

/** @type {Record<string, string>} */
const COLORS = { R: "red", G: "green", B: "blue", Y: "yellow" };
/** @type {Record<string, string>} */
const ACTIONS = { S: "swap", P: "push", M: "minus_two" };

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
 * @param {Words} words
 * @param {Named} named
 */
export function displayName(words, { name, bot }) {
  if (bot) return words.textIfKnown(`bot.${bot}`) ?? name;
  return name === "Guest" ? words.t("guest") : name;
}

/**
 * Return a display name with the handle after it, as in "José (jose)", or the handle alone.
 *
 * A display name is neither unique nor verified, and the handle is both.
 * @type {(handle: string, shown?: string | null) => string}
 */
export const withHandle = (handle, shown) =>
  shown && shown !== handle ? `${inlineName(shown)} (${handle})` : handle;

/**
 * Return what to call a registered player in a sentence, with their display name if there is one.
 * @type {(words: Words, handle: string, shown?: string | null) => string}
 */
export const nameInSentence = (words, handle, shown = words.displayNames.get(handle)) =>
  shown && shown !== handle ? withHandle(handle, shown) : inlineName(handle);

/**
 * Return the name to show for a seat, with a number if an earlier seat has the same name.
 * @type {(words: Words, named: Named, seats: (Named | null)[]) => string}
 */
export function seatName(words, named, seats) {
  const namesakeIndex = seats.filter((each) => each?.name === named.name).indexOf(named);
  return namesakeIndex > 0
    ? `${displayName(words, named)} ${namesakeIndex + 1}`
    : displayName(words, named);
}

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

/** @type {(words: Words, tile: Api.Tile) => string} */
export const colorName = (words, { color }) => words.textIfKnown(`color.${color}`) ?? color;

/**
 * Return a tile's name, such as "red 3 (push)".
 * @param {Words} words
 * @param {Api.Tile} tile
 */
export function tileName(words, tile) {
  const name = words.t("tile", { color: colorName(words, tile), number: tile.number });
  return tile.action
    ? `${name} (${words.textIfKnown(`action.${tile.action}`) ?? tile.action})`
    : name;
}

/**
 * Return the tiles' names as a list for a sentence, each with an article if the language needs one.
 * @param {Words} words
 * @param {Api.Tile[]} tiles
 */
export const listTiles = (words, ...tiles) =>
  words.formatList(tiles.map((tile) => words.t("the_tile", { tile: tileName(words, tile) })));
