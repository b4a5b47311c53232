/** @file This module builds what stands around the board while a game is being played. */

import { post } from "../api.js";
import { openRulesDialog } from "../table/rules.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { button, linkButton } from "../ui/parts.js";
import { isOpenEnded } from "../words/options.js";
import { sentenceAboutSeat } from "../words/story.js";
import { joinFacts, joinSentences, t } from "../words/words.js";
import { allowsHints } from "./hint.js";

/** @import { GameView } from "./view.js" */

/**
 * Return the tray under the board: the viewer's hand, or why they have none, and the Rules button.
 * @param {GameView} view
 */
export function trayUnderBoard({ game, table, movePicker, element }) {
  const rulesButton = button(t("rules.button"), () => openRulesDialog(element, game.options));
  if (game.you === null) {
    return h("div", { class: "tray" }, h("p", {}, t("game.watching")), rulesButton);
  }
  const out = table.seats[game.you]?.out;
  if (out) {
    return h(
      "div",
      { class: "tray" },
      h("p", {}, t(out === "timeout" ? "game.out.timeout" : "game.out")),
      rulesButton,
    );
  }
  const hintButton = allowsHints(game)
    ? button(t("hint"), () => movePicker.askForHint())
    : h("span");
  return h("div", { class: "tray holding" }, hintButton, movePicker.hand.element, rulesButton);
}

/**
 * Return those of the buttons Resign and Back to the tournament that apply.
 * @param {GameView} view
 * @param {boolean} hasDevice This is false while the device is being passed, when anyone may hold
 *   it.
 */
export function sideButtons({ game, table, token, signal }, hasDevice) {
  const resign = async () => {
    const warning = game.tournament && t("game.resign_in_tournament");
    const question = sentenceAboutSeat(table, game.you ?? 0, "game.confirm_resign");
    if (!confirm(joinSentences(question, warning))) return;
    await post("/v1/games/{id}/leave", { path: { id: game.id }, token, signal });
  };
  const isStillIn = game.status === "playing" && game.you !== null && !game.seats[game.you].out;
  return [
    isStillIn && hasDevice && button(t("game.resign"), resign),
    !game.result &&
      game.tournament &&
      linkButton(t("game.to_tournament"), links.tournament(game.tournament)),
  ];
}

/**
 * Return a line with the round's number and the tiles in the bag, or "" if the game is not being
 * played.
 * @type {(game: Api.Game, round: number | null) => string}
 */
export function describeProgress({ status, bag, options }, round) {
  if (status !== "playing" || round === null) return "";
  const key = isOpenEnded(options) ? "game.round" : "game.round_of";
  return joinFacts(
    options.rounds > 1 && t(key, { round, rounds: options.rounds }),
    t("game.bag", { count: bag }),
  );
}
