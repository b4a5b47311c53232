// Requests whose answer has a token that is given only once. Each is saved with its
// Idempotency-Key before it is sent, so that after a reload the same answer can be fetched again.

import { Problem, randomKey, send } from "../api.js";
import { me, signIn } from "./account.js";
import { saveSeat } from "./seats.js";
import { entries, erase, write } from "./storage.js";

const KEY_LIFETIME = 23 * 3600 * 1000; // the service remembers a key for a day

/**
 * @typedef {"/v1/games" | "/v1/games/{id}/seats" | "/v1/games/{id}/rematch" | "/v1/matchmaking"}
 *   SeatingRoute
 * @typedef {{route: string, request: object, key: string, at: number, from: string}} Pending
 */

/** @type {() => Pending[]} */
function allPending() {
  const found = [];
  for (const [name, pending] of entries("pending:")) {
    if (Date.now() - pending?.at < KEY_LIFETIME) found.push(pending);
    else erase(name);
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
export function postSurely(route, input) {
  const request = /** @type {object} */ (input);
  // A registered player's seats need no new token, and the service lists them.
  const isPlayers = input.token && input.token === me()?.token;
  if (isPlayers && route !== "/v1/me/token") return send("POST", route, request);
  const text = JSON.stringify(request);
  const earlier = allPending().find(
    (each) => each.route === route && JSON.stringify(each.request) === text,
  );
  const pending = earlier ?? {
    route,
    request,
    key: randomKey(),
    at: Date.now(),
    from: location.hash,
  };
  write(`pending:${pending.key}`, pending);
  return complete(pending);
}

/** @type {(pending: Pending) => Promise<any>} */
async function complete({ route, request, key }) {
  try {
    /** @type {Api.Seating | Api.Registration} */
    const answer = await send("POST", route, { ...request, key });
    if ("player" in answer) signIn({ name: answer.player.name, token: answer.token });
    else if (answer.token) {
      saveSeat({ game: answer.game.id, token: answer.token, seat: answer.seat, at: Date.now() });
    }
    erase(`pending:${key}`);
    return answer;
  } catch (error) {
    // After a 5xx the request may have worked, so its key is kept for the next try.
    if (error instanceof Problem && error.status < 500) erase(`pending:${key}`);
    throw error;
  }
}

/**
 * Completes what a reload cut short. Returns the seat that was asked for from this address.
 * @type {() => Promise<Api.Seating | undefined>}
 */
export async function resumePending() {
  let seating;
  for (const pending of allPending()) {
    const answer = await complete(pending).catch(() => null);
    if (answer?.game && pending.from === location.hash) seating = answer;
  }
  return seating;
}
