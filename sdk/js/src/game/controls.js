/** @file This module builds what stands around the board while a game is being played. */

import { openRulesDialog } from "../table/rules.js";
import { h } from "../ui/dom.js";
import { plainButton } from "../ui/parts.js";
import { nameInSentence } from "../words/names.js";
import { isOpenEnded } from "../words/options.js";
import { sentenceAboutSeat } from "../words/story.js";
import { joinFacts, joinSentences } from "../words/words.js";
import { allowsHints } from "./hint.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Words } from "../words/words.js"
 * @import { GameView } from "./view.js"
 */

/**
 * Return the tray under the board: the viewer's hand, or why they have none, and the Rules button.
 * @param {GameView} view
 */
export function trayUnderBoard({ game, table, movePicker, element, words, site }) {
  const rulesButton = plainButton(words.t("rules.button"), () =>
    openRulesDialog(words, element, game.options),
  );
  if (game.you === null) {
    return h("div", { class: "tray" }, h("p", {}, words.t("game.watching")), rulesButton);
  }
  const out = table.seats[game.you]?.out;
  if (out) {
    return h(
      "div",
      { class: "tray" },
      h("p", {}, words.t(out === "timeout" ? "game.out.timeout" : "game.out")),
      rulesButton,
    );
  }
  const hintButton = allowsHints(game)
    ? plainButton(
        words.t("hint"),
        site.message.guard(() => movePicker.askForHint()),
      )
    : h("span");
  return h("div", { class: "tray holding" }, hintButton, movePicker.hand.element, rulesButton);
}

/**
 * Return the button Resign, or false if the viewer cannot resign.
 * @param {GameView} view
 * @param {boolean} hasDevice This is false while the device is being passed, when anyone may hold
 *   it.
 */
export function resignButton({ game, table, client, signal, words, site }, hasDevice) {
  const resign = async () => {
    const warning = game.tournament && words.t("game.resign_in_tournament");
    const question = sentenceAboutSeat(table, game.you ?? 0, "game.confirm_resign");
    if (!confirm(joinSentences(question, warning))) return;
    await client.games.leave(game.id, { signal });
  };
  const isStillIn = game.status === "playing" && game.you !== null && !game.seats[game.you].out;
  return isStillIn && hasDevice && plainButton(words.t("game.resign"), site.message.guard(resign));
}

/**
 * Return a line with the round's number and the tiles in the bag, or "" if the game is not being
 * played.
 * @type {(words: Words, game: Api.Game, round: number | null) => string}
 */
export function describeProgress(words, { status, bag, options }, round) {
  if (status !== "playing" || round === null) return "";
  const key = isOpenEnded(options) ? "game.round" : "game.round_of";
  return joinFacts(
    options.rounds > 1 && words.t(key, { round, rounds: options.rounds }),
    words.t("game.bag", { count: bag }),
  );
}

/**
 * Return the status line that says what a game is waiting for.
 * @type {(words: Words, game: Api.Game) => string}
 */
export function describeWait(words, { seats, options, invited, rated, you, rematch_of }) {
  if (rematch_of) return words.t("waiting.for_rematch");
  if (invited.length) {
    const names = words.formatList(invited.map((name) => nameInSentence(words, name)));
    return words.t("waiting.invited", { names });
  }
  if (rated && you !== null) return words.t("waiting.seeking");
  return words.t("waiting.players", { taken: seats.length, players: options.players });
}
