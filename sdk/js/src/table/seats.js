/** @file This module draws the players at the table, with their hands and scores. */

import { h } from "../ui/dom.js";
import { badge } from "../ui/parts.js";
import { seatName, tileName } from "../words/names.js";
import { tileElement } from "./tile.js";

/** @import { TableSeat, TableState } from "./state.js" */

/** These bots have a page, as players do. */
const RATED_BOTS = ["random", "careful", "expert"];

/**
 * @typedef {object} SeatOptions
 * @property {boolean} [openHands] If true, the known tiles are face up.
 * @property {(name: string) => string} [playerLink] With this, names link to players' pages.
 */

/**
 * Return a list item for each taken seat.
 * @type {(table: TableState, options: SeatOptions) => HTMLElement[]}
 */
export function seatRows(table, options) {
  return table.seats.flatMap((seatState, seat) =>
    seatState ? seatRow(table, seatState, seat, options) : [],
  );
}

/**
 * @type {(table: TableState, seatState: TableSeat, seat: number, options: SeatOptions) =>
 *   HTMLElement}
 */
function seatRow(table, seatState, seat, { openHands, playerLink }) {
  const { hand, score, out, player, name } = seatState;
  const shownName = seatName(table.words, seatState, table.seats);
  const label = h("bdi", { title: shownName, class: !seatState.bot && "chosen" }, shownName);
  // During play, a slip of the finger must not lead away from the game.
  const pageName = table.game.result && (player ?? RATED_BOTS.find((bot) => bot === seatState.bot));
  const nameElement = h(
    "span",
    { class: "who" },
    pageName && playerLink
      ? h("a", { href: playerLink(pageName), class: !seatState.bot && "chosen" }, label)
      : label,
    seatState.bot &&
      h(
        "small",
        { role: "img", "aria-label": table.words.t("seat.bot"), title: table.words.t("seat.bot") },
        "⚙",
      ),
  );
  const tags = h(
    "span",
    { class: "tags" },
    seat === table.you && badge(table.words.t("seat.you")),
    player &&
      h(
        "span",
        { class: "badge registered", title: table.words.t("seat.registered") },
        player === name ? "✓" : `✓ ${player}`,
      ),
    out && badge(table.words.t("seat.out")),
  );
  const tiles = hand.map((tile) =>
    openHands && tile ? tileElement(tile) : h("span", { class: "back" }),
  );
  const names = openHands
    ? table.words.formatList(hand.flatMap((tile) => (tile ? tileName(table.words, tile) : [])))
    : "";
  const handLabel = names || table.words.t("seat.holds", { count: hand.length });
  const hasScores = table.round !== null && table.options.rounds > 1;
  const element = h(
    "li",
    { "data-seat": seat, "aria-current": table.turn === seat && "true" },
    nameElement,
    tags,
    h("span", { class: "held", role: "img", "aria-label": handLabel }, tiles),
    hasScores &&
      h(
        "span",
        { class: "score", role: "img", "aria-label": table.words.t("points", { count: score }) },
        score,
      ),
  );
  element.classList.toggle("out", Boolean(out));
  element.classList.toggle("own", seat === table.you);
  return element;
}
