/**
 * @file This module sends the requests whose answer has a token that is given only once.
 *
 * Each is saved with its Idempotency-Key before it is sent, so that after a reload the same answer
 * can be fetched again.
 */

import { QuatroError } from "../../sdk/src/errors.js";
import { newIdempotencyKey } from "../../sdk/src/request.js";
import { api } from "../api.js";
import { signedInPlayer, signIn } from "./account.js";
import { saveSeat } from "./seats.js";
import { eraseSaved, savedEntries, writeSaved } from "./storage.js";

/**
 * The service remembers an Idempotency-Key for a day, and a request must be repeated within that
 * time.
 */
const MAX_PENDING_AGE_MS = 23 * 3600 * 1000;

/** These are the methods that give a token. A saved request names one by its route. */
const SENDERS = {
  /** @type {Sender<Api.CreateRequest, Api.Seating>} */
  "/v1/games": (client, _, options) => client.games.create(options),
  /** @type {Sender<Api.JoinRequest, Api.Seating>} */
  "/v1/games/{id}/seats": (client, id, options) => client.games.join(id, options),
  /** @type {Sender<Api.RematchRequest, Api.Seating>} */
  "/v1/games/{id}/rematch": (client, id, options) => client.games.rematch(id, options),
  /** @type {Sender<Api.SeekRequest, Api.Seating>} */
  "/v1/matchmaking": (client, _, options) => client.matchmaking.seek(options),
  /** @type {Sender<Api.RegisterRequest, Api.Registration>} */
  "/v1/players": (client, _, options) => client.players.register(options),
  /** @type {Sender<{}, Api.Registration>} */
  "/v1/me/token": (client, _, options) => client.me.rotateToken(options),
};

/**
 * @template Body, Answer
 * @typedef {(client: import("../../sdk/src/index.js").Quatro, id: string, body: Body) =>
 *   Promise<Answer>} Sender
 */

/**
 * @template {Route} R
 * @typedef {{path?: {id: string}, body?: Parameters<(typeof SENDERS)[R]>[2], token?: string}} Input
 */

/**
 * @typedef {keyof typeof SENDERS} Route
 * @typedef {Exclude<Route, "/v1/players" | "/v1/me/token">} SeatingRoute
 *
 * @typedef {object} Pending A Pending request is stored as it is, so its fields keep their names.
 * @property {Route} route
 * @property {Input<Route>} request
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
 * @template {Route} R
 * @param {R} route
 * @param {Input<R>} request
 * @returns {Promise<Awaited<ReturnType<(typeof SENDERS)[R]>>>}
 */
export function postAndSaveToken(route, request) {
  // A registered player's seats need no new token, and the service lists them.
  const usesPlayerToken = request.token && request.token === signedInPlayer()?.token;
  if (usesPlayerToken && route !== "/v1/me/token") return send(route, request);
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

/** @type {(route: Route, request: Input<Route>, idempotencyKey?: string) => Promise<any>} */
function send(route, { path, body, token }, idempotencyKey) {
  const options = /** @type {any} */ ({ ...body, idempotencyKey });
  return SENDERS[route](api(token), path?.id ?? "", options);
}

/**
 * Send a saved request, save the seat or sign in with its answer's token, and erase the request.
 * @type {(pending: Pending) => Promise<any>}
 */
async function sendPending({ route, request, key }) {
  try {
    /** @type {Api.Seating | Api.Registration} */
    const answer = await send(route, request, key);
    if ("player" in answer) signIn(answer.player, answer.token);
    else if (answer.token) {
      saveSeat({ game: answer.game.id, token: answer.token, seat: answer.seat, at: Date.now() });
    }
    eraseSaved(`pending:${key}`);
    return answer;
  } catch (error) {
    // After a 5xx the request may have worked, so its key is kept for the next try.
    if (error instanceof QuatroError && error.status > 0 && error.status < 500)
      eraseSaved(`pending:${key}`);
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
