/**
 * @file This module watches this browser's guest seats on every screen, and calls their holder to a
 * game that starts. Being watched also keeps a waiting game in the lobby.
 */

import { isProblem } from "../../sdk/src/live/connection.js";
import { gameAlerts, hasShortClock } from "../players/game-alerts.js";
import { accountEvents, signedInPlayer } from "../saved/account.js";
import { forgetSeat, savedSeats, saveSeat, seatEvents } from "../saved/seats.js";
import { watchedGames } from "./watched-games.js";

/** The ids of the games that were seen waiting, whose start is therefore news. */
const seenWaiting = new Set();
let isSyncDue = false;

/** Watch every saved seat from now on, whichever tab takes it. */
export function watchOwnSeats() {
  seatEvents.addEventListener("change", syncSoon);
  accountEvents.addEventListener("change", syncSoon);
  watchedGames.addEventListener("change", syncSoon);
  syncSoon();
}

/** Call `sync` once the running script has finished, since one answer has news of many games. */
function syncSoon() {
  if (isSyncDue) return;
  isSyncDue = true;
  queueMicrotask(() => {
    isSyncDue = false;
    sync();
  });
}

/** Bring the watched games, the saved seats and the cards in line with one another. */
function sync() {
  const seats = savedSeats();
  watchedGames.keepOnly(new Set([signedInPlayer()?.token, ...seats.map(({ token }) => token)]));
  const games = seats.filter(({ settled }) => !settled).flatMap((saved) => watchSeat(saved) ?? []);
  for (const { id, status } of games) if (status === "waiting") seenWaiting.add(id);
  const playing = games.filter(
    ({ status, seats, you }) => status === "playing" && !seats[you ?? 0].out,
  );
  gameAlerts.update("guest", {
    invitations: [],
    playing,
    started: playing.filter((game) => hasShortClock(game) || seenWaiting.has(game.id)),
  });
}

/**
 * Watch a saved seat, save what is new of it, and return its game if that has been read.
 *
 * A seat that the service does not know is forgotten, since asking again would count as a guess.
 * @param {import("../saved/seats.js").SavedSeat} saved
 */
export function watchSeat(saved) {
  const { game, error } = watchedGames.watch(saved.game, saved.token);
  if (isProblem(error, "not_found", "unauthorized") && error.params.reason !== "route") {
    forgetSeat(saved.token);
    return;
  }
  if (!game) return;
  const [seat, over, settled] = [game.you, Boolean(game.result), watchedGames.isSettled(game)];
  // Only progress is saved, or two tabs that know different versions would write in turn for ever.
  if (saved.seat === null || (over && !saved.over) || (settled && !saved.settled)) {
    saveSeat({ ...saved, seat: seat ?? saved.seat ?? 0, over, settled });
  }
  return game;
}
