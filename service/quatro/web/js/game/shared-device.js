/**
 * @file This module lets several people play on one device. A hand shows only once its owner asks
 * for it.
 */

import { h } from "../../sdk/src/ui/dom.js";
import { playableSeats } from "../saved/seats.js";
import { links, navigate } from "../ui/links.js";
import { button } from "../ui/parts.js";
import { t } from "../words/words.js";

/** The address of the seat whose player last said that they have the device. */
let holderLink = "";
/** The id of a game that one more person is joining from this device. */
let joiningGameId = "";

/**
 * Treat the game as shared on this device until the request for another seat is answered.
 *
 * The game may start, and deal, before the answer says that the device has a second seat.
 * @type {(id: string, request: Promise<unknown>) => Promise<unknown>}
 */
export function whileJoining(id, request) {
  joiningGameId = id;
  return request.finally(() => (joiningGameId = ""));
}

/**
 * Return the seat whose player must take the device before any hand is shown, or null if there is
 * none.
 * @param {Api.Game} game
 */
export function seatAwaitingDevice(game) {
  const { id, status, turn, you, seats } = game;
  const localSeats = playableSeats(game).map(({ seat }) => seat);
  const isShared = localSeats.length > 1 || joiningGameId === id;
  if (status !== "playing" || you === null || !isShared) return null;
  const seat = turn !== null && localSeats.includes(turn) ? turn : you;
  const needsNoHandover = seat === you && (holderLink === links.game(id, you) || seats[you].out);
  return needsNoHandover ? null : seat;
}

/**
 * Return the tray that replaces the hand, with a button by which that seat's player takes the
 * device.
 * @type {(id: string, seat: number, name: string) => HTMLElement}
 */
export function handoverTray(id, seat, name) {
  function takeDevice() {
    holderLink = links.game(id, seat);
    navigate(holderLink);
  }
  return h("div", { class: "tray" }, button(t("game.play_as", { name }), takeDevice, "primary"));
}
