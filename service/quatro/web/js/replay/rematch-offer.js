/** @file This module shows an offer of a rematch to a player who is looking at the replay. */

import { h, setChildrenIfChanged } from "../../sdk/src/ui/dom.js";
import { Rematch } from "../game/rematch.js";
import { watchedGames } from "../live/watched-games.js";
import { tokenForSeat } from "../saved/seats.js";
import { row } from "../ui/parts.js";

/**
 * Show in the element any offer of a rematch of this game that awaits the viewer's answer, until
 * the signal aborts.
 * @type {(element: HTMLElement, id: string, signal: AbortSignal) => void}
 */
export function showRematchOffers(element, id, signal) {
  const token = tokenForSeat(id, null);
  if (!token) return;
  const rematch = new Rematch(token, signal);
  const watched = watchedGames.watch(id, token);

  function draw() {
    if (!watched.game) return;
    const { message, buttons, awaitsYou } = rematch.choices(watched.game);
    setChildrenIfChanged(
      element,
      [watched.game.rematch, message],
      () => awaitsYou && [h("p", {}, message), row(buttons)],
    );
  }

  watchedGames.addEventListener("change", draw, { signal });
  draw();
}
