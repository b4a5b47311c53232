/** @file This module takes what the page should remember out of the service's answers. */

import { isOver, memory, remember, seatsIn } from "./memory.js";

const MAX_SEATS = 40;

const isGame = (value) => Array.isArray(value?.legal_moves);

function rememberSeat(id, seat, token) {
  const others = memory.seats.filter((held) => held.id !== id || held.seat !== seat);
  remember({ seats: [{ id, seat, token }, ...others].slice(0, MAX_SEATS) });
}

function forgetSeat(id, token) {
  remember({ seats: memory.seats.filter((held) => held.id !== id || held.token !== token) });
}

/**
 * Return true if this game should replace the current one in the memory.
 *
 * Neither a game's past nor a look at someone else's game displaces a game in which the reader has
 * a seat.
 */
function shouldBecomeCurrent(game) {
  const current = memory.game;
  if (!current) return true;
  if (game.id === current.id) return game.version >= current.version;
  return seatsIn(current.id).length === 0 || (game.you !== null && !isOver(game));
}

/** Remember a game that was read with this token, and the token's seat in it. */
export function learnGame(game, token) {
  const known = seatsIn(game.id).some((held) => held.token === token);
  if (token && game.you !== null && !known) rememberSeat(game.id, game.you, token);
  if (game.status === "finished") remember({ finishedGame: game.id });
  if (game.id === memory.openGame && game.status !== "waiting") remember({ openGame: null });
  if (game.id === memory.invitation && game.status !== "waiting") remember({ invitation: null });
  if (shouldBecomeCurrent(game)) remember({ game });
}

/** Remember a seat that was just taken, and make its game the current one. */
export function learnSeating({ seat, token, game }, sentToken) {
  rememberSeat(game.id, seat, token ?? sentToken);
  remember({ game, pasted: null });
  learnGame(game, token ?? sentToken);
}

/** Remember a player, and move the seats of their previous token to this one. */
export function learnPlayer(name, token) {
  const replaced = memory.player?.name === name ? memory.player.token : null;
  const seats = memory.seats.map((held) => (held.token === replaced ? { ...held, token } : held));
  remember({ player: { name, token }, seats });
}

/** Remember a player who has just been given a token, and stop using any pasted token. */
export function learnRegistration({ player, token }) {
  learnPlayer(player.name, token);
  remember({ pasted: null });
}

/** Remember an item's id as the one to prefill for its collection. */
function learnId(collection, item) {
  if (item?.id) remember({ ids: { ...memory.ids, [collection]: item.id } });
}

/** Remember from a list a game to join and an invitation, or else a first id for its collection. */
function learnList({ collection, segments }, items, token) {
  if (items.some(isGame)) {
    const games = items.filter(isGame);
    const open = games.find((game) => game.status === "waiting" && game.you === null);
    if (open) remember({ openGame: open.id });
    const invitation = games.find((game) => game.invited.includes(memory.player?.name));
    if (invitation) remember({ invitation: invitation.id });
    if (!memory.game) learnGame(games[0], token);
  } else if (segments.at(-1) === collection && !memory.ids[collection]) {
    learnId(collection, items[0]);
  }
}

/** Remember whatever is of use in an operation's JSON answer. */
export function learnAnswer(operation, answer, token) {
  if (operation.answer === "Seating") learnSeating(answer, token);
  else if (operation.answer === "Registration") learnRegistration(answer);
  else if (isGame(answer)) learnGame(answer, token);
  else if (isGame(answer.game)) learnGame(answer.game, token);
  else if (Array.isArray(answer.items)) learnList(operation, answer.items, token);
  else if (!operation.inGame) learnId(operation.collection, answer);
}

/**
 * Forget a token that got a 401, since it would spoil every later request.
 *
 * In a game, a 401 may only mean "not seated", so only that seat is forgotten.
 */
export function learnUnauthorized(token, gameId) {
  if (gameId) forgetSeat(gameId, token);
  else if (token && token === memory.player?.token) remember({ player: null });
}

/** Forget the current game and its seats, because the service no longer has it. */
export function forgetGame(id) {
  remember({ game: null, seats: memory.seats.filter((held) => held.id !== id) });
}
