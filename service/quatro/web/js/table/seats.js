// The players at the table, with their hands and scores.

import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { badge } from "../ui/parts.js";
import { seatName, tileName } from "../words/names.js";
import { list, t } from "../words/words.js";
import { tileElement } from "./tile.js";

/** @import { Scene, Sitter } from "./scene.js" */

const RATED_BOTS = ["random", "careful", "expert"]; // they have a page, as players do

/** @type {(scene: Scene, openHands: boolean) => HTMLElement[]} */
export function seatRows(scene, openHands) {
  return scene.seats.flatMap((sitter, seat) =>
    sitter ? seatRow(scene, sitter, seat, openHands) : [],
  );
}

/** @type {(scene: Scene, sitter: Sitter, seat: number, openHands: boolean) => HTMLElement} */
function seatRow(scene, sitter, seat, openHands) {
  const { hand, score, out, player, name } = sitter;
  const shownName = seatName(sitter, scene.seats);
  const label = h("bdi", { title: shownName, class: !sitter.bot && "chosen" }, shownName);
  // During play, a slip of the finger must not lead away from the game.
  const page = scene.setting.result && (player ?? RATED_BOTS.find((bot) => bot === sitter.bot));
  const who = h(
    "span",
    { class: "who" },
    page ? h("a", { href: links.player(page), class: !sitter.bot && "chosen" }, label) : label,
    sitter.bot &&
      h("small", { role: "img", "aria-label": t("seat.bot"), title: t("seat.bot") }, "⚙"),
  );
  const tags = h(
    "span",
    { class: "tags" },
    seat === scene.you && badge(t("seat.you")),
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
  const names = openHands ? list(hand.flatMap((tile) => (tile ? tileName(tile) : []))) : "";
  const holds = names || t("seat.holds", { count: hand.length });
  const hasScores = scene.round !== null && scene.options.rounds > 1;
  const element = h(
    "li",
    { "data-seat": seat, "aria-current": scene.turn === seat && "true" },
    who,
    tags,
    h("span", { class: "held", role: "img", "aria-label": holds }, tiles),
    hasScores &&
      h(
        "span",
        { class: "score", role: "img", "aria-label": t("points", { count: score }) },
        score,
      ),
  );
  element.classList.toggle("out", Boolean(out));
  element.classList.toggle("own", seat === scene.you);
  return element;
}
