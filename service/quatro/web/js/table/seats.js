/** @file This module draws the players at the table, with their hands and scores. */

import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { badge } from "../ui/parts.js";
import { seatName, tileName } from "../words/names.js";
import { formatList, t } from "../words/words.js";
import { tileElement } from "./tile.js";

/** @import { SeatState, TableState } from "./state.js" */

/** These bots have a page, as players do. */
const RATED_BOTS = ["random", "careful", "expert"];

/**
 * Return a list item for each taken seat. With `openHands`, the known tiles are face up.
 * @type {(table: TableState, openHands: boolean) => HTMLElement[]}
 */
export function seatRows(table, openHands) {
  return table.seats.flatMap((seatState, seat) =>
    seatState ? seatRow(table, seatState, seat, openHands) : [],
  );
}

/**
 * @type {(table: TableState, seatState: SeatState, seat: number, openHands: boolean) =>
 *   HTMLElement}
 */
function seatRow(table, seatState, seat, openHands) {
  const { hand, score, out, player, name } = seatState;
  const shownName = seatName(seatState, table.seats);
  const label = h("bdi", { title: shownName, class: !seatState.bot && "chosen" }, shownName);
  // During play, a slip of the finger must not lead away from the game.
  const pageName = table.game.result && (player ?? RATED_BOTS.find((bot) => bot === seatState.bot));
  const nameElement = h(
    "span",
    { class: "who" },
    pageName
      ? h("a", { href: links.player(pageName), class: !seatState.bot && "chosen" }, label)
      : label,
    seatState.bot &&
      h("small", { role: "img", "aria-label": t("seat.bot"), title: t("seat.bot") }, "⚙"),
  );
  const tags = h(
    "span",
    { class: "tags" },
    seat === table.you && badge(t("seat.you")),
    player &&
      h(
        "span",
        { class: "badge registered", title: t("seat.registered") },
        player === name ? "✓" : `✓ ${player}`,
      ),
    out && badge(t("seat.out")),
  );
  const tiles = hand.map((tile) =>
    openHands && tile ? tileElement(tile) : h("span", { class: "back" }),
  );
  const names = openHands ? formatList(hand.flatMap((tile) => (tile ? tileName(tile) : []))) : "";
  const handLabel = names || t("seat.holds", { count: hand.length });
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
        { class: "score", role: "img", "aria-label": t("points", { count: score }) },
        score,
      ),
  );
  element.classList.toggle("out", Boolean(out));
  element.classList.toggle("own", seat === table.you);
  return element;
}
