// What people, bots and tiles are called.

import { list, maybe, t } from "./words.js";

const LONGEST_NAME = 20; // letters, within a sentence
const LETTERS = new Intl.Segmenter();

/** @type {Record<string, string>} */
const COLORS = { R: "red", G: "green", B: "blue", Y: "yellow" };
/** @type {Record<string, string>} */
const ACTIONS = { S: "swap", P: "push", M: "minus_two" };

/** @type {Api.Level[]} */
export const LEVELS = ["random", "casual", "careful", "expert"];

/** @type {() => [string, string][]} */
export const levelChoices = () => LEVELS.map((level) => [level, t(`level.${level}`)]);

/** @typedef {{name: string, bot?: string | null}} Named */

/**
 * The marks keep a right-to-left name from turning the sentence around it.
 * @param {string} name
 */
export function isolated(name) {
  const letters = Array.from(LETTERS.segment(name), ({ segment }) => segment);
  const shown =
    letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME - 2).join("")}…` : name;
  return `\u2068${shown}\u2069`;
}

/**
 * The service's own names are in English.
 * @param {Named} named
 */
export function ownName({ name, bot }) {
  if (bot) return maybe(`bot.${bot}`) ?? name;
  return name === "Guest" ? t("guest") : name;
}

/**
 * Several seats may have the same name, so the later ones are numbered.
 * @type {(named: Named, seats: (Named | null)[]) => string}
 */
export function seatName(named, seats) {
  const namesakes = seats.filter((each) => each?.name === named.name).indexOf(named);
  return namesakes > 0 ? `${ownName(named)} ${namesakes + 1}` : ownName(named);
}

/** @type {(some: Named[], seats?: Named[]) => string} */
export const namesOf = (some, seats = some) =>
  list(some.map((each) => isolated(seatName(each, seats))));

/** @type {(code: string) => Api.Tile} */
export function tileOf(code) {
  return {
    code,
    color: COLORS[code[0]],
    number: Number(code[1]),
    action: ACTIONS[code[2]] ?? null,
  };
}

/** @param {Api.Tile} tile */
export const colorName = ({ color }) => maybe(`color.${color}`) ?? color;

/** @param {Api.Tile} tile */
export function tileName(tile) {
  const name = t("tile", { color: colorName(tile), number: tile.number });
  return tile.action ? `${name} (${maybe(`action.${tile.action}`) ?? tile.action})` : name;
}

/**
 * Tiles as a sentence names them.
 * @param {Api.Tile[]} tiles
 */
export const theTiles = (...tiles) =>
  list(tiles.map((tile) => t("the_tile", { tile: tileName(tile) })));
