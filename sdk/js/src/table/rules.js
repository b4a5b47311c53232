/** @file This module shows the rules, in pictures and short sentences. */

import { h } from "../ui/dom.js";
import { plainButton } from "../ui/parts.js";
import { parseTile } from "../words/names.js";
import { tileElement } from "./tile.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Words } from "../words/words.js"
 */

/**
 * Return a list item with example tiles and the rule that they show.
 * @type {(codes: string[], text: string) => HTMLElement}
 */
function illustratedRule(codes, text) {
  const tiles = codes.map((code) => tileElement(parseTile(code)));
  return h("li", {}, h("span", { class: "example" }, tiles), h("span", {}, text));
}

/**
 * Return the list that explains the three action tiles.
 * @param {Words} words
 */
export function actionTileLegend(words) {
  return h(
    "ul",
    { class: "legend" },
    illustratedRule(["G1S"], words.t("rules.swap")),
    illustratedRule(["B2P"], words.t("rules.push")),
    illustratedRule(["Y3M"], words.t("rules.minus_two")),
  );
}

/**
 * Return the elements that explain how to play.
 * @param {Words} words
 * @param {Api.Options} [options] The current game's options, with which the rules also say how it
 *   is scored.
 */
export function rulesContent(words, options) {
  const isScored = options !== undefined && options.rounds > 1;
  return [
    h(
      "ul",
      { class: "legend wide" },
      illustratedRule(["R0", "R4", "R2", "R5"], words.t("rules.color")),
      illustratedRule(["R2", "G2", "Y2", "B2S"], words.t("rules.number")),
    ),
    h("p", {}, words.t("rules.match")),
    h("p", {}, words.t("rules.exchange")),
    actionTileLegend(words),
    isScored && h("p", {}, words.textIfKnown(`rules.scoring.${options.scoring}`)),
    h("p", { class: "soft" }, words.t("rules.keys")),
  ];
}

/** @type {(words: Words, parent: HTMLElement, options: Api.Options) => void} */
export function openRulesDialog(words, parent, options) {
  const dialog = h("dialog", { class: "panel", "aria-labelledby": "rules-title" });
  const title = h("h2", { id: "rules-title" }, words.t("rules.title"));
  const close = plainButton(words.t("close"), () => dialog.close(), "primary");
  const text = h(
    "div",
    { class: "scrolls", role: "group", tabindex: 0, "aria-labelledby": title.id },
    rulesContent(words, options),
  );
  dialog.append(h("div", { class: "row spread" }, title, close), text);
  dialog.addEventListener("close", () => dialog.remove());
  parent.append(dialog);
  dialog.showModal();
}
