/**
 * @file This module leads a player from one game of a tournament to the next.
 *
 * The next game can start at the moment that the last one ends. So the page stays until the player
 * has seen the ending, and the next game's screen says how the last one went.
 */

import { secondsToSpare } from "../../sdk/src/game/clock.js";
import { pause } from "../../sdk/src/pause.js";
import { panel, softText } from "../../sdk/src/ui/parts.js";
import { describeResult } from "../../sdk/src/words/story.js";
import { connection } from "../api.js";
import { links } from "../ui/links.js";
import { linkButton } from "../ui/parts.js";
import { t } from "../words/words.js";

/** @import { GameView } from "../../sdk/src/game/view.js" */

const SHOW_ENDING_SECONDS = 5;
/** The wait has a limit, because the game's last moves may never arrive. */
const MAX_WAIT_SECONDS = 15;

/**
 * The tournament game that was shown last. `endingSeen` aborts once its ending has been seen.
 * @type {{view: GameView, endingSeen: AbortController} | null}
 */
let lastGame = null;

/**
 * Remember the tournament game that is on the screen, and return a panel on how the player's
 * previous one ended, or null if there is nothing to tell.
 * @param {GameView} view The view that has just drawn its game for the first time.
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

/**
 * Count the game's ending as seen a few seconds from now.
 * @param {GameView} view It has drawn its game's end.
 */
export function startEndingTimer(view) {
  const endingSeen = lastGame?.view === view ? lastGame.endingSeen : null;
  setTimeout(() => endingSeen?.abort(), SHOW_ENDING_SECONDS * 1000);
}

/**
 * Wait until the player has seen how the game on the screen ended, or the next game's clock
 * presses.
 *
 * Return a sentence on that ending, which may be empty, or null if the player has gone to another
 * screen meanwhile.
 * @param {Api.Game} nextGame
 */
export async function waitUntilEndingSeen(nextGame) {
  if (!lastGame || lastGame.view.signal.aborted) return "";
  const { view, endingSeen } = lastGame;
  await pause(
    Math.min(MAX_WAIT_SECONDS, secondsToSpare(connection, nextGame)),
    endingSeen.signal,
    view.signal,
  );
  if (view.signal.aborted) return null;
  view.playback.play({ hurry: true });
  return view.table.result ? t("game.last_was", { result: describeResult(view.table) }) : "";
}
