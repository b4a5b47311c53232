// What stands around the board while a game is being played.

import { post } from "../api.js";
import { openRules } from "../table/rules.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { button, linkButton } from "../ui/parts.js";
import { about } from "../words/story.js";
import { isOpenEnded } from "../words/terms.js";
import { facts, sentences, t } from "../words/words.js";
import { allowsHints } from "./hint.js";

/** @import { GameView } from "./view.js" */

/** @param {GameView} view */
export function underTheBoard({ game, scene, turn, element }) {
  const rules = button(t("rules.button"), () => openRules(element, game.options));
  if (game.you === null) return h("div", { class: "tray" }, h("p", {}, t("game.watching")), rules);
  const out = scene.seats[game.you]?.out;
  if (out) {
    return h(
      "div",
      { class: "tray" },
      h("p", {}, t(out === "timeout" ? "game.out.timeout" : "game.out")),
      rules,
    );
  }
  const hint = allowsHints(game) ? button(t("hint"), () => turn.askForHint()) : h("span");
  return h("div", { class: "tray holding" }, hint, turn.hand.element, rules);
}

/**
 * @param {GameView} view
 * @param {boolean} hasDevice False while the device is being passed, when anyone may hold it.
 */
export function sideButtons({ game, scene, token, signal }, hasDevice) {
  const resign = async () => {
    const warning = game.tournament && t("game.resign_in_tournament");
    const question = about(scene, game.you ?? 0, "game.confirm_resign");
    if (!confirm(sentences(question, warning))) return;
    await post("/v1/games/{id}/leave", { path: { id: game.id }, token, signal });
  };
  const isIn = game.status === "playing" && game.you !== null && !game.seats[game.you].out;
  return [
    isIn && hasDevice && button(t("game.resign"), resign),
    !game.result &&
      game.tournament &&
      linkButton(t("game.to_tournament"), links.tournament(game.tournament)),
  ];
}

/** @type {(game: Api.Game, round: number | null) => string} */
export function progress({ status, bag, options }, round) {
  if (status !== "playing" || round === null) return "";
  const key = isOpenEnded(options) ? "game.round" : "game.round_of";
  return facts(
    options.rounds > 1 && t(key, { round, rounds: options.rounds }),
    t("game.bag", { count: bag }),
  );
}
