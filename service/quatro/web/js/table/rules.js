/** @file This module shows the rules, in pictures and short sentences. */

import { h } from "../ui/dom.js";
import { button } from "../ui/parts.js";
import { parseTile } from "../words/names.js";
import { t, textIfKnown } from "../words/words.js";
import { tileElement } from "./tile.js";

/**
 * Return a list item with example tiles and the rule that they show.
 * @type {(codes: string[], text: string) => HTMLElement}
 */
function illustratedRule(codes, text) {
  const tiles = codes.map((code) => tileElement(parseTile(code)));
  return h("li", {}, h("span", { class: "example" }, tiles), h("span", {}, text));
}

/** Return the list that explains the three action tiles. */
export function actionTileLegend() {
  return h(
    "ul",
    { class: "legend" },
    illustratedRule(["G1S"], t("rules.swap")),
    illustratedRule(["B2P"], t("rules.push")),
    illustratedRule(["Y3M"], t("rules.minus_two")),
  );
}

/**
 * Return the elements that explain how to play.
 * @param {Api.Options} [options] The current game's options, with which the rules also say how it
 *   is scored.
 */
export function rulesContent(options) {
  const isScored = options !== undefined && options.rounds > 1;
  return [
    h(
      "ul",
      { class: "legend wide" },
      illustratedRule(["R0", "R4", "R2", "R5"], t("rules.color")),
      illustratedRule(["R2", "G2", "Y2", "B2S"], t("rules.number")),
    ),
    h("p", {}, t("rules.match")),
    h("p", {}, t("rules.exchange")),
    actionTileLegend(),
    isScored && h("p", {}, textIfKnown(`rules.scoring.${options.scoring}`)),
    h("p", { class: "soft" }, t("rules.keys")),
  ];
}

/** @type {(parent: HTMLElement, options: Api.Options) => void} */
export function openRulesDialog(parent, options) {
  const dialog = h("dialog", { class: "panel", "aria-labelledby": "rules-title" });
  const title = h("h2", { id: "rules-title" }, t("rules.title"));
  const close = button(t("close"), () => dialog.close(), "primary");
  const text = h(
    "div",
    { class: "scrolls", role: "group", tabindex: 0, "aria-labelledby": title.id },
    rulesContent(options),
  );
  dialog.append(h("div", { class: "row spread" }, title, close), text);
  dialog.addEventListener("close", () => dialog.remove());
  parent.append(dialog);
  dialog.showModal();
}
