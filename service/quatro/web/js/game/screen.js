// A live game, for a player or a spectator.

import { get, isProblem } from "../api.js";
import { followGame } from "../live/follow.js";
import { dropSeat, saveSeat, seatsIn, tokenFor } from "../saved/seats.js";
import { fill } from "../ui/dom.js";
import { links, rename, showAgain } from "../ui/links.js";
import { notify } from "../ui/notice.js";
import { t } from "../words/words.js";
import { GameView } from "./view.js";

/** @param {import("../ui/links.js").Screen} screen */
export async function showGame({ main, subject: id, query, signal }) {
  await learnSeatNumbers(id, signal);
  const token = tokenFor(id, query.has("seat") ? Number(query.get("seat")) : null);
  /** @type {GameView | undefined} */
  let view;
  try {
    for await (const update of followGame(id, token, signal)) {
      const { game } = update;
      if (!view) {
        view = new GameView(game, token, signal);
        fill(main, view.element);
        // A reload must come back to this seat, though the browser may take another meanwhile.
        rename(links.game(id, game.you));
      }
      if (update.events.length) view.playback.add(update);
      if (game.result) view.ending.refresh(update);
    }
  } catch (error) {
    // A failover lost the last moves.
    if (view && isProblem(error, "invalid_request")) return showAgain();
    if (!token || !isProblem(error, "unauthorized")) throw error;
    // The seat was given up, perhaps in another tab.
    if (signal.aborted || !seatsIn(id).some((saved) => saved.token === token)) throw error;
    dropSeat(token);
    showAgain();
    notify(t("game.seat_lost"));
  }
}

/**
 * Release 1.0 saved a token without its seat's number.
 * @type {(id: string, signal: AbortSignal) => Promise<void>}
 */
async function learnSeatNumbers(id, signal) {
  for (const saved of seatsIn(id).filter(({ seat }) => seat === null)) {
    const game = await get("/v1/games/{id}", { path: { id }, token: saved.token, signal }).catch(
      () => null,
    );
    if (game) saveSeat({ ...saved, seat: game.you });
  }
}
