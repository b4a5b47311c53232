// The seats that this browser took as a guest. Each has a key of its own, so that two tabs never
// write over one another.

import { signedInPlayer } from "./account.js";
import { eraseSaved, savedEntries, writeSaved } from "./storage.js";

/**
 * @typedef {object} SavedSeat
 * @property {string} game
 * @property {string} token
 * @property {number | null} seat Null until the service has been asked.
 * @property {number} at When it was taken.
 * @property {boolean} [over]
 */

/** @param {SavedSeat} saved */
export const saveSeat = (saved) => writeSaved(`seat:${saved.token}`, saved);

/** @param {string} token */
export const forgetSeat = (token) => eraseSaved(`seat:${token}`);

/** @type {() => SavedSeat[]} Newest first. */
export function savedSeats() {
  const seats = [...new Map(savedEntries("seat:")).values()].filter(
    (each) => each?.game && each.token,
  );
  return seats.sort((one, other) => other.at - one.at);
}

/** @param {string} id */
export const savedSeatsIn = (id) => savedSeats().filter(({ game }) => game === id);

/**
 * The token for that seat if this browser has it, or else for the first that it took there.
 * @type {(id: string, wantedSeat: number | null) => string | undefined}
 */
export function tokenForSeat(id, wantedSeat) {
  const seats = savedSeatsIn(id);
  const exact =
    wantedSeat === null
      ? undefined
      : (seats.find(({ seat }) => seat === wantedSeat) ?? signedInPlayer());
  return (exact ?? seats.at(-1) ?? signedInPlayer())?.token;
}

/**
 * All the seats of a game that this browser can play, the signed-in player's too.
 * @type {(game: Api.Game) => {seat: number, token: string}[]}
 */
export function playableSeats(game) {
  const [saved, player] = [savedSeatsIn(game.id), signedInPlayer()];
  return game.seats.flatMap((each) => {
    const isMine = player && each.player === player.name;
    const holder = isMine ? player : saved.find(({ seat }) => seat === each.seat);
    return holder ? [{ seat: each.seat, token: holder.token }] : [];
  });
}

// Release 1.0 kept a bare token under its game's id.
for (const [game, token] of savedEntries("")) {
  if (game === "name" || typeof token !== "string" || !token.startsWith("qs_")) continue;
  saveSeat({ game, token, seat: null, at: 0 });
  eraseSaved(game);
}
eraseSaved("recent");
