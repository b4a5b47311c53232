/** @file This module shows an offer of a rematch to a player who is looking at the replay. */

import { h, setChildrenIfChanged } from "../../sdk/src/ui/dom.js";
import { connection } from "../api.js";
import { Rematch } from "../game/rematch.js";
import { tokenForSeat } from "../saved/seats.js";
import { row } from "../ui/parts.js";

/**
 * Follow the finished game, and show in the element any offer of a rematch that awaits the viewer's
 * answer.
 * @type {(element: HTMLElement, id: string, signal: AbortSignal) => Promise<void>}
 */
export async function showRematchOffers(element, id, signal) {
  const token = tokenForSeat(id, null);
  if (!token) return;
  const rematch = new Rematch(token, signal);
  const noOffers = new AbortController();

  /** @param {Api.Game} game */
  function draw(game) {
    const { message, buttons, awaitsYou } = rematch.choices(game);
    setChildrenIfChanged(
      element,
      [game.rematch, message],
      () => awaitsYou && [h("p", {}, message), row(buttons)],
    );
  }

  await connection.feed.follow({
    id,
    token,
    signal: AbortSignal.any([signal, noOffers.signal]),
    onUpdate(update) {
      const { game } = update;
      if (game.you === null || game.tournament) noOffers.abort();
      else rematch.watch(update, () => draw(game));
    },
  });
}
