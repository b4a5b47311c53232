// Several people on one device. A hand shows only once its owner has asked for it.

import { playableSeats } from "../saved/seats.js";
import { h } from "../ui/dom.js";
import { go, links } from "../ui/links.js";
import { button } from "../ui/parts.js";
import { t } from "../words/words.js";

/** The address of the seat whose player last said that they have the device. */
let holder = "";
/** The id of a game that one more person is joining from this device. */
let joining = "";

/**
 * The game may start, and deal, before the answer says that the device has a second seat.
 * @type {(id: string, request: Promise<unknown>) => Promise<unknown>}
 */
export function whileJoining(id, request) {
  joining = id;
  return request.finally(() => (joining = ""));
}

/**
 * The seat whose player must take the device before any hand is shown, if there is one.
 * @param {Api.Game} game
 */
export function awaitedSeat(game) {
  const { id, status, turn, you, seats } = game;
  const here = playableSeats(game).map(({ seat }) => seat);
  const isShared = here.length > 1 || joining === id;
  if (status !== "playing" || you === null || !isShared) return null;
  const seat = turn !== null && here.includes(turn) ? turn : you;
  const isSettled = seat === you && (holder === links.game(id, you) || seats[you].out);
  return isSettled ? null : seat;
}

/**
 * Stands in the place of the hand.
 * @type {(id: string, seat: number, name: string) => HTMLElement}
 */
export function cover(id, seat, name) {
  function takeDevice() {
    holder = links.game(id, seat);
    go(holder);
  }
  return h("div", { class: "tray" }, button(t("game.play_as", { name }), takeDevice, "primary"));
}
