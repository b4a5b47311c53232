// What people, bots and tiles are called.

import { formatList, t, textIfKnown } from "./words.js";

const MAX_NAME_LETTERS = 20; // letters, within a sentence
const LETTER_SEGMENTER = new Intl.Segmenter();

/** @type {Record<string, string>} */
const COLORS = { R: "red", G: "green", B: "blue", Y: "yellow" };
/** @type {Record<string, string>} */
const ACTIONS = { S: "swap", P: "push", M: "minus_two" };

/** @type {Api.Level[]} */
export const BOT_LEVELS = ["random", "casual", "careful", "expert"];

/** @type {() => [string, string][]} */
export const botLevelChoices = () => BOT_LEVELS.map((level) => [level, t(`level.${level}`)]);

/** @typedef {{name: string, bot?: string | null}} Named */

/**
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
 * The service's own names are in English.
 * @param {Named} named
 */
export function displayName({ name, bot }) {
  if (bot) return textIfKnown(`bot.${bot}`) ?? name;
  return name === "Guest" ? t("guest") : name;
}

/**
 * Several seats may have the same name, so the later ones are numbered.
 * @type {(named: Named, seats: (Named | null)[]) => string}
 */
export function seatName(named, seats) {
  const namesakeIndex = seats.filter((each) => each?.name === named.name).indexOf(named);
  return namesakeIndex > 0 ? `${displayName(named)} ${namesakeIndex + 1}` : displayName(named);
}

/** @type {(someSeats: Named[], seats?: Named[]) => string} */
export const listNames = (someSeats, seats = someSeats) =>
  formatList(someSeats.map((each) => inlineName(seatName(each, seats))));

/** @type {(code: string) => Api.Tile} */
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

/** @param {Api.Tile} tile */
export function tileName(tile) {
  const name = t("tile", { color: colorName(tile), number: tile.number });
  return tile.action ? `${name} (${textIfKnown(`action.${tile.action}`) ?? tile.action})` : name;
}

/**
 * Tiles as a sentence names them.
 * @param {Api.Tile[]} tiles
 */
export const listTiles = (...tiles) =>
  formatList(tiles.map((tile) => t("the_tile", { tile: tileName(tile) })));
