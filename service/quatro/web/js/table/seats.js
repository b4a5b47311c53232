// The players at the table, with their hands and scores.

import { h } from "../ui/dom.js";
import { badge } from "../ui/parts.js";
import { seatName, tileName } from "../words/names.js";
import { list, t } from "../words/words.js";
import { tileElement } from "./tile.js";

/** @import { Scene, Sitter } from "./scene.js" */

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
  const who = h(
    "span",
    { class: "who" },
    h("bdi", { title: shownName, class: !sitter.bot && "chosen" }, shownName),
    sitter.bot &&
      h("small", { role: "img", "aria-label": t("seat.bot"), title: t("seat.bot") }, "⚙"),
    seat === scene.you && badge(t("seat.you")),
    player &&
      h(
        "span",
        { class: "badge", title: t("seat.registered") },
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
