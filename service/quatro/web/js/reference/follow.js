// Keeps the game in hand up to date, so that a move is prefilled as soon as one is owed.

import { ask } from "./ask.js";
import { learnGame, learnGone, learnUnauthorized } from "./learn.js";
import { isOver, memory, seatsIn } from "./memory.js";
import { tokenInGame } from "./tokens.js";

const RETRY_MILLISECONDS = 3000;

let following = new AbortController();

const pause = () => new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));

// Reads the game once, or waits for its next version. Tells whether there is more to wait for.
async function look(id, wait, signal) {
  const token = tokenInGame(id)?.token;
  const change = wait ? `/events?after=${memory.game.version}&wait=change` : "";
  const { status, answer } = await ask(`/v1/games/${id}${change}`, token, signal);
  if (signal.aborted || memory.game?.id !== id) return false;

  if (status === 404) learnGone(id);
  if (status === 401) learnUnauthorized(token, id);
  if (status === 0 || status === 429 || status >= 500) {
    await pause();
    return !signal.aborted && look(id, wait, signal);
  }
  if (!answer) return false;

  learnGame(wait ? answer.game : answer, token);
  const turnOfOurOtherSeat = tokenInGame(id)?.token !== token;
  if (turnOfOurOtherSeat) return look(id, false, signal);
  return !isOver(memory.game) && seatsIn(id).length > 0;
}

// A hidden tab does not follow, or it would keep a seek alive for someone who has gone.
export async function follow() {
  following.abort();
  following = new AbortController();
  const { signal } = following;
  if (!memory.game || document.hidden) return;

  const { id } = memory.game;
  let more = await look(id, false, signal);
  while (more) more = await look(id, true, signal);
}
