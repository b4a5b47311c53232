// Between two games of a tournament. The second can start at the moment that the first ends, so
// the call to it waits until the ending has been seen, and its screen says how that one went.

import { pause } from "../live/pause.js";
import { links } from "../ui/links.js";
import { linkButton, panel, softText } from "../ui/parts.js";
import { describeResult } from "../words/story.js";
import { t } from "../words/words.js";
import { secondsToSpare } from "./clock.js";

/** @import { GameView } from "./view.js" */

const SHOW_ENDING_SECONDS = 5;
const MAX_WAIT_SECONDS = 15; // the last moves may never arrive

/** @type {{view: GameView, endingSeen: AbortController} | null} The tournament game shown last. */
let lastGame = null;

/**
 * Notes the game that is now on the screen, and returns a panel on the one before it.
 * @param {GameView} view
 */
export function trackTournamentGame(view) {
  const { id, tournament, you } = view.game;
  if (!tournament || you === null) return null;
  const previous = lastGame?.view;
  lastGame = { view, endingSeen: new AbortController() };
  if (!previous?.table.result || previous.game.id === id || view.game.result) return null;
  return panel(
    t("game.last"),
    softText(describeResult(previous.table)),
    linkButton(t("replay.button"), links.replay(previous.game.id)),
  );
}

/** @param {GameView} view It has drawn its game's end. */
export function startEndingTimer(view) {
  const endingSeen = lastGame?.view === view ? lastGame.endingSeen : null;
  setTimeout(() => endingSeen?.abort(), SHOW_ENDING_SECONDS * 1000);
}

/**
 * Waits until the page may go to that game. Returns what to say there of the last one, or null if
 * the player has gone somewhere by themselves.
 * @param {Api.Game} nextGame
 */
export async function waitUntilEndingSeen(nextGame) {
  if (!lastGame || lastGame.view.signal.aborted) return "";
  const { view, endingSeen } = lastGame;
  await pause(Math.min(MAX_WAIT_SECONDS, secondsToSpare(nextGame)), endingSeen.signal, view.signal);
  if (view.signal.aborted) return null;
  view.playback.play({ hurry: true });
  return view.table.result ? t("game.last_was", { result: describeResult(view.table) }) : "";
}
