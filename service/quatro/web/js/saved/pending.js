// Requests whose answer has a token that is given only once. Each is saved with its
// Idempotency-Key before it is sent, so that after a reload the same answer can be fetched again.

import { newIdempotencyKey, Problem, send } from "../api.js";
import { signedInPlayer, signIn } from "./account.js";
import { saveSeat } from "./seats.js";
import { eraseSaved, savedEntries, writeSaved } from "./storage.js";

const MAX_PENDING_AGE_MS = 23 * 3600 * 1000; // the service remembers a key for a day

/**
 * @typedef {"/v1/games" | "/v1/games/{id}/seats" | "/v1/games/{id}/rematch" | "/v1/matchmaking"}
 *   SeatingRoute
 * @typedef {{route: string, request: object, key: string, at: number, from: string}} Pending
 */

/** @type {() => Pending[]} */
function loadPending() {
  const found = [];
  for (const [name, pending] of savedEntries("pending:")) {
    if (Date.now() - pending?.at < MAX_PENDING_AGE_MS) found.push(pending);
    else eraseSaved(name);
  }
  return found;
}

/**
 * It goes on even if the person moves to another screen.
 * @template {SeatingRoute | "/v1/players" | "/v1/me/token"} R
 * @param {R} route
 * @param {Api.Input<"post", R> & {token?: string}} input
 * @returns {Promise<Api.Answer<"post", R>>}
 */
export function postAndSaveToken(route, input) {
  const request = /** @type {object} */ (input);
  // A registered player's seats need no new token, and the service lists them.
  const usesPlayerToken = input.token && input.token === signedInPlayer()?.token;
  if (usesPlayerToken && route !== "/v1/me/token") return send("POST", route, request);
  const text = JSON.stringify(request);
  const earlier = loadPending().find(
    (each) => each.route === route && JSON.stringify(each.request) === text,
  );
  const pending = earlier ?? {
    route,
    request,
    key: newIdempotencyKey(),
    at: Date.now(),
    from: location.hash,
  };
  writeSaved(`pending:${pending.key}`, pending);
  return sendPending(pending);
}

/** @type {(pending: Pending) => Promise<any>} */
async function sendPending({ route, request, key }) {
  try {
    /** @type {Api.Seating | Api.Registration} */
    const answer = await send("POST", route, { ...request, idempotencyKey: key });
    if ("player" in answer) signIn({ name: answer.player.name, token: answer.token });
    else if (answer.token) {
      saveSeat({ game: answer.game.id, token: answer.token, seat: answer.seat, at: Date.now() });
    }
    eraseSaved(`pending:${key}`);
    return answer;
  } catch (error) {
    // After a 5xx the request may have worked, so its key is kept for the next try.
    if (error instanceof Problem && error.status < 500) eraseSaved(`pending:${key}`);
    throw error;
  }
}

/**
 * Completes what a reload cut short. Returns the seat that was asked for from this address.
 * @type {() => Promise<Api.Seating | undefined>}
 */
export async function resumePending() {
  let seating;
  for (const pending of loadPending()) {
    const answer = await sendPending(pending).catch(() => null);
    if (answer?.game && pending.from === location.hash) seating = answer;
  }
  return seating;
}
