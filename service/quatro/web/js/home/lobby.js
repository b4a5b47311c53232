// The public games: those with a free seat, and those to watch.

import { get } from "../api.js";
import { firstOf } from "../live/pages.js";
import { playableSeats } from "../saved/seats.js";
import { links } from "../ui/links.js";
import { button, panel, row } from "../ui/parts.js";
import { SteadyList } from "../ui/steady-list.js";
import { namesOf } from "../words/names.js";
import { gameTerms } from "../words/terms.js";
import { facts, t } from "../words/words.js";

/** @param {AbortSignal} signal */
export function lobby(signal) {
  const tabs = /** @type {const} */ (["waiting", "playing"]).map((status) => {
    const list = new SteadyList({
      empty: t(`lobby.${status}.empty`),
      load: (count) => load(status, count, signal),
    });
    list.keepFresh(signal);
    return { list, button: button(t(`lobby.${status}`), () => choose(list)) };
  });

  /** @param {SteadyList} chosen */
  function choose(chosen) {
    for (const { list, button } of tabs) {
      list.element.hidden = list !== chosen;
      button.ariaPressed = String(list === chosen);
    }
    return chosen.update({ afresh: true });
  }

  return {
    element: panel(
      t("lobby.title"),
      row(tabs.map((tab) => tab.button)),
      tabs.map(({ list }) => list.element),
    ),
    loaded: choose(tabs[0].list),
  };
}

/**
 * @type {(status: "waiting" | "playing", count: number, signal: AbortSignal) =>
 *   Promise<import("../ui/steady-list.js").Loaded>}
 */
async function load(status, count, signal) {
  const { items, hasMore } = await firstOf(count, (page) =>
    get("/v1/games", { query: { status, attended: true, ...page }, signal }),
  );
  return { rows: items.map(rowOf), hasMore };
}

/** @param {Api.Game} game */
function rowOf(game) {
  const isOpen = game.status === "waiting" && !game.invited.length && !game.rematch_of;
  const free = game.options.players - game.seats.length;
  return {
    key: game.id,
    at: game.created_at,
    title: namesOf(game.seats),
    detail: facts(isOpen && t("lobby.free", { count: free }), gameTerms(game)),
    label: t(playableSeats(game).length ? "open" : isOpen ? "join" : "watch"),
    href: links.game(game.id),
  };
}
