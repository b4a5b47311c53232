/**
 * @file This module sends the requests whose answer has a token that is given only once.
 *
 * Each is saved with its Idempotency-Key before it is sent, so that after a reload the same answer
 * can be fetched again.
 */

import { newIdempotencyKey, Problem, send } from "../api.js";
import { signedInPlayer, signIn } from "./account.js";
import { saveSeat } from "./seats.js";
import { eraseSaved, savedEntries, writeSaved } from "./storage.js";

/**
 * The service remembers an Idempotency-Key for a day, and a request must be repeated within that
 * time.
 */
const MAX_PENDING_AGE_MS = 23 * 3600 * 1000;

/**
 * @typedef {"/v1/games" | "/v1/games/{id}/seats" | "/v1/games/{id}/rematch" | "/v1/matchmaking"}
 *   SeatingRoute
 *
 * @typedef {object} Pending A Pending request is stored as it is, so its fields keep their names.
 * @property {string} route
 * @property {object} request
 * @property {string} key The Idempotency-Key.
 * @property {number} at When the request was first sent, in milliseconds since the epoch.
 * @property {string} from The page's address at that time.
 */

/**
 * Return the saved requests that can still be repeated, and erase the others.
 * @type {() => Pending[]}
 */
function loadPending() {
  const found = [];
  for (const [name, pending] of savedEntries("pending:")) {
    if (Date.now() - pending?.at < MAX_PENDING_AGE_MS) found.push(pending);
    else eraseSaved(name);
  }
  return found;
}

/**
 * POST a request that gives a token, and save that token, in a way that survives a reload.
 *
 * The request goes on even if the person moves to another screen.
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

/**
 * Send a saved request, save the seat or sign in with its answer's token, and erase the request.
 * @type {(pending: Pending) => Promise<any>}
 */
async function sendPending({ route, request, key }) {
  try {
    /** @type {Api.Seating | Api.Registration} */
    const answer = await send("POST", route, { ...request, idempotencyKey: key });
    if ("player" in answer) signIn(answer.player, answer.token);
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
 * Finish the requests that a reload cut short, and return the seat that was asked for from this
 * address, if any.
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
