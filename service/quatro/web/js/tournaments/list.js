// Your tournaments, the public ones, and the form for a new one.

import { get } from "../api.js";
import { firstOf } from "../live/pages.js";
import { me } from "../saved/account.js";
import { fill } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { aside, columns, heading, panel, stack } from "../ui/parts.js";
import { SteadyList } from "../ui/steady-list.js";
import { tournamentStatus, tournamentTerms } from "../words/terms.js";
import { facts, t } from "../words/words.js";
import { newTournamentForm } from "./new.js";

/** @param {import("../ui/links.js").Screen} screen */
export async function showTournaments({ main, signal }) {
  const own = me() && listOf(true, signal);
  const open = listOf(false, signal);
  fill(
    main,
    heading(t("tournaments.title")),
    aside(t("tournaments.help")),
    columns(
      stack(
        own && panel(t("tournaments.own"), own.element),
        panel(t("tournaments.public"), open.element),
      ),
      panel(t("tournaments.new"), newTournamentForm(signal)),
    ),
  );
  await Promise.all([own?.update(), open.update()]);
  await Promise.all([own?.keepFresh(signal), open.keepFresh(signal)]);
}

/** @type {(mine: boolean, signal: AbortSignal) => SteadyList} */
function listOf(mine, signal) {
  /** @param {number} count */
  async function load(count) {
    const { items, hasMore } = await firstOf(count, (page) =>
      get("/v1/tournaments", { query: { mine, ...page }, token: me()?.token, signal }),
    );
    return { rows: items.map(rowOf), hasMore };
  }
  return new SteadyList({ load, empty: t("tournaments.empty") });
}

/** @param {Api.Tournament} tournament */
function rowOf(tournament) {
  return {
    key: tournament.id,
    at: tournament.created_at,
    title: tournament.name,
    detail: facts(
      tournamentStatus(tournament),
      tournament.stalled && t("tournament.stalled"),
      tournamentTerms(tournament),
    ),
    label: t("open"),
    href: links.tournament(tournament.id),
  };
}
