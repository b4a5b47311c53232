// Which of the remembered tokens a request carries.

import { memory, seatsIn } from "./memory.js";

// Someone who holds several seats of a game acts for the one that has something to do.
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

function playerToken() {
  const { player } = memory;
  return player && { token: player.token, label: `the token of the player ${player.name}` };
}

export function tokenInGame(id) {
  const held = seatToUse(id);
  return held ? { token: held.token, label: `the token of seat ${held.seat}` } : playerToken();
}

// Gives { token, label }, or null for a request with no token.
export function tokenFor(operation, id) {
  if (!operation.takesToken) return null;
  if (memory.pasted) return { token: memory.pasted, label: "the token that you gave to Authorize" };
  if (!operation.inGame) return playerToken();

  const joins = operation.answer === "Seating" && !operation.needsToken;
  if (!joins) return tokenInGame(id);
  // A player has one seat in a game, so they take another as a guest.
  const seated = seatsIn(id).some(({ token }) => token === memory.player?.token);
  return seated ? null : playerToken();
}
