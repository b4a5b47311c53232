// An offer of a rematch, for a player who is looking at the replay.

import { Rematch } from "../game/rematch.js";
import { followGame } from "../live/follow.js";
import { tokenFor } from "../saved/seats.js";
import { h, refill } from "../ui/dom.js";
import { row } from "../ui/parts.js";

/** @type {(element: HTMLElement, id: string, signal: AbortSignal) => Promise<void>} */
export async function showOffers(element, id, signal) {
  const token = tokenFor(id, null);
  if (!token) return;
  const rematch = new Rematch(token, signal);
  for await (const update of followGame(id, token, signal)) {
    const { game } = update;
    if (game.you === null || game.tournament) return;
    await rematch.refresh(update);
    const { news, buttons, awaitsYou } = rematch.choices(game);
    refill(element, [game.rematch, news], () => awaitsYou && [h("p", {}, news), row(buttons)]);
  }
}
