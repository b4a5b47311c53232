/**
 * @file This module is the screen of a live game, which is a `<quatro-game>` with the site's own
 * parts in its slots.
 */

import { QuatroGame } from "../../sdk/src/element/index.js";
import { isProblem } from "../../sdk/src/live/connection.js";
import { api } from "../api.js";
import { forgetSeat, savedSeatsIn, saveSeat, tokenForSeat } from "../saved/seats.js";
import { links, reloadScreen, replaceAddress } from "../ui/links.js";
import { message } from "../ui/message.js";
import { t } from "../words/words.js";
import { GameSite } from "./site.js";

/**
 * Show the game that the address names, and keep it up to date until the person leaves the screen.
 * @param {import("../ui/links.js").ScreenContext} screen
 */
export async function showGame({ main, subject: id, query, signal }) {
  await fillInSeatNumbers(id, signal);
  signal.throwIfAborted();
  const token = tokenForSeat(id, query.has("seat") ? Number(query.get("seat")) : null);
  const isGuest = savedSeatsIn(id).some((saved) => saved.token === token);
  const seatCount = savedSeatsIn(id).length;
  let isSeated = isGuest;
  // Whoever joins in another tab has that seat here too, and is not offered a second one.
  const showSeatTakenElsewhere = () => {
    if (!isSeated && savedSeatsIn(id).length > seatCount) reloadScreen();
  };
  addEventListener("storage", showSeatTakenElsewhere, { signal });
  const site = new GameSite(token, signal);
  const element = Object.assign(new QuatroGame(), { site, game: id, token, hidden: true });
  element.append(...site.slotted);
  onEvent(element, "quatro-update", (/** @type {Api.Update} */ update) => {
    if (element.hidden) {
      main.querySelector(".loading")?.remove();
      element.hidden = false;
      // A reload must come back to this seat, though the browser may take another meanwhile.
      replaceAddress(links.game(id, update.game.you));
    }
    isSeated = isGuest || update.game.you !== null;
    site.onUpdate(update);
  });
  main.append(element);
  const { error } = await new Promise((resolve) => onEvent(element, "quatro-error", resolve));
  if (!token || !isProblem(error, "unauthorized")) throw error;
  // The seat was given up, perhaps in another tab.
  if (signal.aborted || !isGuest) throw error;
  forgetSeat(token);
  reloadScreen();
  message.warn(t("game.seat_lost"));
}

/**
 * Call the listener with the `detail` of each of the element's events of this type.
 * @type {(element: HTMLElement, type: string, listener: (detail: any) => void) => void}
 */
function onEvent(element, type, listener) {
  element.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail));
}

/**
 * Ask the service for the number of each saved seat in this game that lacks one, and save it.
 *
 * Release 1.0 saved a token without its seat's number.
 * @type {(id: string, signal: AbortSignal) => Promise<void>}
 */
async function fillInSeatNumbers(id, signal) {
  for (const saved of savedSeatsIn(id).filter(({ seat }) => seat === null)) {
    const game = await api(saved.token)
      .games.get(id, { signal })
      .catch(() => null);
    if (game) saveSeat({ ...saved, seat: game.you });
  }
}
