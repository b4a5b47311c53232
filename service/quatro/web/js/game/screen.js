/** @file This module is the screen of a live game, for a player or a spectator. */

import { get, isProblem } from "../api.js";
import { followGame } from "../live/follow.js";
import { fetchDisplayNames } from "../players/display-names.js";
import { forgetSeat, savedSeatsIn, saveSeat, tokenForSeat } from "../saved/seats.js";
import { setChildren } from "../ui/dom.js";
import { links, reloadScreen, replaceAddress } from "../ui/links.js";
import { showWarning } from "../ui/message.js";
import { t } from "../words/words.js";
import { GameView } from "./view.js";

/**
 * Show the game that the address names, and keep it up to date until the person leaves the screen.
 * @param {import("../ui/links.js").ScreenContext} screen
 */
export async function showGame({ main, subject: id, query, signal }) {
  await fillInSeatNumbers(id, signal);
  const token = tokenForSeat(id, query.has("seat") ? Number(query.get("seat")) : null);
  /** @type {GameView | undefined} */
  let view;
  try {
    for await (const update of followGame(id, token, signal)) {
      const { game } = update;
      if (!view) {
        await fetchDisplayNames(game.invited, signal);
        view = new GameView(game, token, signal);
        setChildren(main, view.element);
        // A reload must come back to this seat, though the browser may take another meanwhile.
        replaceAddress(links.game(id, game.you));
      }
      if (update.events.length) view.playback.add(update);
      if (game.result) view.gameOverPanel.refresh(update);
    }
  } catch (error) {
    // The service is behind this page, because a failover lost the last moves.
    if (view && isProblem(error, "invalid_request")) return reloadScreen();
    if (!token || !isProblem(error, "unauthorized")) throw error;
    // The seat was given up, perhaps in another tab.
    if (signal.aborted || !savedSeatsIn(id).some((saved) => saved.token === token)) throw error;
    forgetSeat(token);
    reloadScreen();
    showWarning(t("game.seat_lost"));
  }
}

/**
 * Ask the service for the number of each saved seat in this game that lacks one, and save it.
 *
 * Release 1.0 saved a token without its seat's number.
 * @type {(id: string, signal: AbortSignal) => Promise<void>}
 */
async function fillInSeatNumbers(id, signal) {
  for (const saved of savedSeatsIn(id).filter(({ seat }) => seat === null)) {
    const game = await get("/v1/games/{id}", { path: { id }, token: saved.token, signal }).catch(
      () => null,
    );
    if (game) saveSeat({ ...saved, seat: game.you });
  }
}
