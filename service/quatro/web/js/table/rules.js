// The rules, in pictures and short sentences.

import { h } from "../ui/dom.js";
import { button } from "../ui/parts.js";
import { tileOf } from "../words/names.js";
import { maybe, t } from "../words/words.js";
import { tileElement } from "./tile.js";

/** @type {(codes: string[], text: string) => HTMLElement} */
function pictured(codes, text) {
  const tiles = codes.map((code) => tileElement(tileOf(code)));
  return h("li", {}, h("span", { class: "example" }, tiles), h("span", {}, text));
}

export function legend() {
  return h(
    "ul",
    { class: "legend" },
    pictured(["G1S"], t("rules.swap")),
    pictured(["B2P"], t("rules.push")),
    pictured(["Y3M"], t("rules.minus_two")),
  );
}

/** @param {Api.Options} [options] Those of the game in hand, to say how it is scored. */
export function rules(options) {
  const isScored = options !== undefined && options.rounds > 1;
  return [
    h(
      "ul",
      { class: "legend wide" },
      pictured(["R0", "R4", "R2", "R5"], t("rules.color")),
      pictured(["R2", "G2", "Y2", "B2S"], t("rules.number")),
    ),
    h("p", {}, t("rules.match")),
    h("p", {}, t("rules.exchange")),
    legend(),
    isScored && h("p", {}, maybe(`rules.scoring.${options.scoring}`)),
    h("p", { class: "soft" }, t("rules.keys")),
  ];
}

/** @type {(parent: HTMLElement, options: Api.Options) => void} */
export function openRules(parent, options) {
  const dialog = h("dialog", { class: "panel", "aria-labelledby": "rules-title" });
  const title = h("h2", { id: "rules-title" }, t("rules.title"));
  const close = button(t("close"), () => dialog.close(), "primary");
  const text = h(
    "div",
    { class: "scrolls", role: "group", tabindex: 0, "aria-labelledby": title.id },
    rules(options),
  );
  dialog.append(h("div", { class: "row spread" }, title, close), text);
  dialog.addEventListener("close", () => dialog.remove());
  parent.append(dialog);
  dialog.showModal();
}
