/**
 * @file This module keeps the current game up to date, so that a move is prefilled as soon as one
 * is owed.
 */

import { fetchJson } from "./fetch-json.js";
import { forgetGame, learnGame, learnUnauthorized } from "./learn.js";
import { isOver, memory, seatsIn } from "./memory.js";
import { tokenInGame } from "./tokens.js";

const RETRY_MS = 3000;

let followController = new AbortController();

const pauseBeforeRetry = () => new Promise((resume) => setTimeout(resume, RETRY_MS));

/**
 * Read the game into the memory, with `wait` once it has changed. Return true if it is worth
 * following further.
 */
async function refreshGame(id, wait, signal) {
  const token = tokenInGame(id)?.token;
  const waitSuffix = wait ? `/events?after=${memory.game.version}&wait=change` : "";
  const { status, answer } = await fetchJson(`/v1/games/${id}${waitSuffix}`, token, signal);
  if (signal.aborted || memory.game?.id !== id) return false;

  if (status === 404) forgetGame(id);
  if (status === 401) learnUnauthorized(token, id);
  if (status === 0 || status === 429 || status >= 500) {
    await pauseBeforeRetry();
    return !signal.aborted && refreshGame(id, wait, signal);
  }
  if (!answer) return false;

  learnGame(wait ? answer.game : answer, token);
  const isTurnOfOtherOwnSeat = tokenInGame(id)?.token !== token;
  if (isTurnOfOtherOwnSeat) return refreshGame(id, false, signal);
  return !isOver(memory.game) && seatsIn(id).length > 0;
}

/**
 * Stop any earlier following, and keep the current game up to date until it ends.
 *
 * A hidden tab does not follow, or it would keep a seek alive for someone who has gone.
 */
export async function followCurrentGame() {
  followController.abort();
  followController = new AbortController();
  const { signal } = followController;
  if (!memory.game || document.hidden) return;

  const { id } = memory.game;
  let isWorthFollowing = await refreshGame(id, false, signal);
  while (isWorthFollowing) isWorthFollowing = await refreshGame(id, true, signal);
}
