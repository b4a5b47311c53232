/** @file This module chooses which of the remembered tokens a request carries. */

import { memory, seatsIn } from "./memory.js";

/**
 * Return the remembered seat to act for in a game, if there is one.
 *
 * Someone who holds several seats acts for the one that has something to do.
 */
function seatToUse(id) {
  const { game } = memory;
  const seats = seatsIn(id);
  if (game?.id === id) return seats.find(({ seat }) => seat === game.turn) ?? seats[0];
  if (game?.rematch_of === id) {
    const accepted = seatsIn(game.id).map(({ seat }) => seat);
    return seats.find(({ seat }) => !accepted.includes(seat)) ?? seats[0];
  }
  return seats[0];
}

/** Return `{ token, label }` for the remembered player, or null. */
function playerToken() {
  const { player } = memory;
  return player && { token: player.token, label: `the token of the player ${player.name}` };
}

/** Return `{ token, label }` for the seat to act for in a game, or else for the player, or null. */
export function tokenInGame(id) {
  const held = seatToUse(id);
  return held ? { token: held.token, label: `the token of seat ${held.seat}` } : playerToken();
}

/**
 * Return `{ token, label }` for a call of this operation on this id, or null if it should carry no
 * token.
 */
export function tokenFor(operation, id) {
  if (!operation.takesToken) return null;
  if (memory.pasted) return { token: memory.pasted, label: "the token that you gave to Authorize" };
  // A player's token would get a 401 there, and so be forgotten.
  if (operation.needsAppKey) return null;
  if (!operation.inGame) return playerToken();

  const joins = operation.answer === "Seating" && !operation.needsToken;
  if (!joins) return tokenInGame(id);
  // A player has one seat in a game, so they take another as a guest.
  const seated = seatsIn(id).some(({ token }) => token === memory.player?.token);
  return seated ? null : playerToken();
}
