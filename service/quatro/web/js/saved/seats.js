/**
 * @file This module keeps the seats that this browser took as a guest.
 *
 * Each seat has a storage key of its own, so that two tabs never write over one another.
 */

import { signedInPlayer } from "./account.js";
import { eraseSaved, savedEntries, writeSaved } from "./storage.js";

/**
 * @typedef {object} SavedSeat A SavedSeat is stored as it is, so its fields must keep their names.
 * @property {string} game The game's id.
 * @property {string} token
 * @property {number | null} seat The seat's number, which is null until the service has been asked.
 * @property {number} at When the seat was taken, in milliseconds since the epoch.
 * @property {boolean} [over] True if the game is known to be over.
 * @property {boolean} [settled] True if it is over, and no rematch can be offered to this seat.
 */

/** This fires "change" when any tab saves a seat. */
export const seatEvents = new EventTarget();

/** @param {SavedSeat} saved */
export function saveSeat(saved) {
  writeSaved(`seat:${saved.token}`, saved);
  seatEvents.dispatchEvent(new Event("change"));
}

addEventListener("storage", ({ key }) => {
  if (key?.startsWith("quatro:seat:")) seatEvents.dispatchEvent(new Event("change"));
});

/** @param {string} token */
export const forgetSeat = (token) => eraseSaved(`seat:${token}`);

/**
 * Return all the saved seats, newest first.
 * @type {() => SavedSeat[]}
 */
export function savedSeats() {
  const seats = [...new Map(savedEntries("seat:")).values()].filter(
    (each) => each?.game && each.token,
  );
  return seats.sort((one, other) => other.at - one.at);
}

/**
 * Return the saved seats in the game with this id, newest first.
 * @param {string} id
 */
export const savedSeatsIn = (id) => savedSeats().filter(({ game }) => game === id);

/**
 * Return the token with which to open a game, if this browser has one.
 *
 * That is the wanted seat's token, or else the signed-in player's, or else that of the first guest
 * seat taken there. With no seat wanted, the guest seat comes before the player.
 * @type {(id: string, wantedSeat: number | null) => string | undefined}
 */
export function tokenForSeat(id, wantedSeat) {
  const seats = savedSeatsIn(id);
  const firstTaken = seats.at(-1);
  if (wantedSeat === null) return (firstTaken ?? signedInPlayer())?.token;
  const wanted = seats.find(({ seat }) => seat === wantedSeat);
  return (wanted ?? signedInPlayer() ?? firstTaken)?.token;
}

/**
 * Return all the seats of a game that this browser can play, including the signed-in player's.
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

/**
 * Return true if every seat of the game belongs to a bot or to someone at this device.
 * @param {Api.Game} game
 */
export const isSolo = (game) =>
  game.options.players === playableSeats(game).length + game.seats.filter(({ bot }) => bot).length;

/** Turn each bare token that release 1.0 kept under its game's id into a SavedSeat. */
function migrateBareTokens() {
  for (const [game, token] of savedEntries("")) {
    if (game === "name" || typeof token !== "string" || !token.startsWith("qs_")) continue;
    saveSeat({ game, token, seat: null, at: 0 });
    eraseSaved(game);
  }
  eraseSaved("recent");
}

migrateBareTokens();
