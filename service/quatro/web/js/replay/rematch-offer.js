/** @file This module shows an offer of a rematch to a player who is looking at the replay. */

import { Rematch } from "../game/rematch.js";
import { followGame } from "../live/follow.js";
import { tokenForSeat } from "../saved/seats.js";
import { h, setChildrenIfChanged } from "../ui/dom.js";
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
  for await (const update of followGame(id, token, signal)) {
    const { game } = update;
    if (game.you === null || game.tournament) return;
    await rematch.refresh(update);
    const { message, buttons, awaitsYou } = rematch.choices(game);
    setChildrenIfChanged(
      element,
      [game.rematch, message],
      () => awaitsYou && [h("p", {}, message), row(buttons)],
    );
  }
}
