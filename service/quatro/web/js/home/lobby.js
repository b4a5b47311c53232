/** @file This module lists the public games: those with a free seat, and those to watch. */

import { panel } from "../../sdk/src/ui/parts.js";
import { describeGameOptions } from "../../sdk/src/words/options.js";
import { joinFacts } from "../../sdk/src/words/words.js";
import { api } from "../api.js";
import { fetchFirstItems } from "../live/pages.js";
import { playableSeats } from "../saved/seats.js";
import { links } from "../ui/links.js";
import { button, row } from "../ui/parts.js";
import { SteadyList } from "../ui/steady-list.js";
import { listNames } from "../words/names.js";
import { t, words } from "../words/words.js";

/**
 * Return the lobby's panel, which keeps itself fresh, and a promise of its first load.
 * @param {AbortSignal} signal
 */
export function lobbyPanel(signal) {
  const tabs = /** @type {const} */ (["waiting", "playing"]).map((status) => {
    const list = new SteadyList({
      empty: t(`lobby.${status}.empty`),
      load: (count) => loadRows(status, count, signal),
    });
    list.keepFresh(signal);
    return { list, button: button(t(`lobby.${status}`), () => showTab(list)) };
  });

  /** @param {SteadyList} chosen */
  function showTab(chosen) {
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
    loaded: showTab(tabs[0].list),
  };
}

/**
 * @type {(status: "waiting" | "playing", count: number, signal: AbortSignal) =>
 *   Promise<import("../ui/steady-list.js").RowPage>}
 */
async function loadRows(status, count, signal) {
  const { items, hasMore } = await fetchFirstItems(count, (page) =>
    api().games.list({ status, attended: true, ...page, signal }),
  );
  return { rows: items.map(gameRow), hasMore };
}

/** @param {Api.Game} game */
function gameRow(game) {
  const isOpen = game.status === "waiting" && !game.invited.length && !game.rematch_of;
  const freeSeats = game.options.players - game.seats.length;
  return {
    key: game.id,
    at: game.created_at,
    title: listNames(game.seats),
    detail: joinFacts(
      isOpen && t("lobby.free", { count: freeSeats }),
      describeGameOptions(words, game),
    ),
    label: t(playableSeats(game).length ? "open" : isOpen ? "join" : "watch"),
    href: links.game(game.id),
  };
}
