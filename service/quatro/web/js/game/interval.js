// Between two games of a tournament. The second can start at the moment that the first ends, so
// the call to it waits until the ending has been seen, and its screen says how that one went.

import { pause } from "../live/pause.js";
import { links } from "../ui/links.js";
import { aside, linkButton, panel } from "../ui/parts.js";
import { tellResult } from "../words/story.js";
import { t } from "../words/words.js";
import { secondsToSpare } from "./clock.js";

/** @import { GameView } from "./view.js" */

const ENDING_SECONDS = 5;
const LONGEST_WAIT_SECONDS = 15; // the last moves may never arrive

/** @type {{view: GameView, seen: AbortController} | null} The tournament game shown last. */
let last = null;

/**
 * Notes the game that is now on the screen, and returns a panel on the one before it.
 * @param {GameView} view
 */
export function followOn(view) {
  const { id, tournament, you } = view.game;
  if (!tournament || you === null) return null;
  const before = last?.view;
  last = { view, seen: new AbortController() };
  if (!before?.scene.result || before.game.id === id || view.game.result) return null;
  return panel(
    t("game.last"),
    aside(tellResult(before.scene)),
    linkButton(t("replay.button"), links.replay(before.game.id)),
  );
}

/** @param {GameView} view It has drawn its game's end. */
export function noteEnding(view) {
  const seen = last?.view === view ? last.seen : null;
  setTimeout(() => seen?.abort(), ENDING_SECONDS * 1000);
}

/**
 * Waits until the page may go to that game. Returns what to say there of the last one, or null if
 * the player has gone somewhere by themselves.
 * @param {Api.Game} next
 */
export async function afterTheEnding(next) {
  if (!last || last.view.signal.aborted) return "";
  const { view, seen } = last;
  await pause(Math.min(LONGEST_WAIT_SECONDS, secondsToSpare(next)), seen.signal, view.signal);
  if (view.signal.aborted) return null;
  view.playback.play({ hurry: true });
  return view.scene.result ? t("game.last_was", { result: tellResult(view.scene) }) : "";
}
