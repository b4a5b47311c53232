/**
 * @file This module is the screen with the viewer's tournaments, the public ones, and the form for
 * a new one.
 */

import { setChildren } from "../../sdk/src/ui/dom.js";
import { panel, softText } from "../../sdk/src/ui/parts.js";
import { joinFacts } from "../../sdk/src/words/words.js";
import { api } from "../api.js";
import { fetchFirstItems } from "../live/pages.js";
import { fetchDisplayNames } from "../players/display-names.js";
import { signedInPlayer } from "../saved/account.js";
import { links } from "../ui/links.js";
import { columns, screenHeading, stack } from "../ui/parts.js";
import { SteadyList } from "../ui/steady-list.js";
import { entrantBot } from "../words/names.js";
import { describeTournamentOptions, describeTournamentStatus } from "../words/options.js";
import { formatDate, t } from "../words/words.js";
import { newTournamentForm } from "./new.js";
import { describeWinners } from "./standings.js";

/** @param {import("../ui/links.js").ScreenContext} screen */
export async function showTournaments({ main, signal }) {
  const ownList = signedInPlayer() && tournamentList(true, signal);
  const publicList = tournamentList(false, signal);
  setChildren(
    main,
    screenHeading(t("tournaments.title")),
    softText(t("tournaments.help")),
    columns(
      stack(
        ownList && panel(t("tournaments.own"), ownList.element),
        panel(t("tournaments.public"), publicList.element),
      ),
      panel(t("tournaments.new"), newTournamentForm(signal)),
    ),
  );
  await Promise.all([ownList?.update(), publicList.update()]);
  await Promise.all([ownList?.keepFresh(signal), publicList.keepFresh(signal)]);
}

/**
 * Return a list, not yet loaded, of the viewer's own tournaments or of the public ones.
 * @type {(mine: boolean, signal: AbortSignal) => SteadyList}
 */
function tournamentList(mine, signal) {
  /** @param {number} count */
  async function load(count) {
    const { items, hasMore } = await fetchFirstItems(count, (page) =>
      api(signedInPlayer()?.token).tournaments.list({ mine, ...page, signal }),
    );
    const winners = items.flatMap((each) => each.winners ?? []);
    await fetchDisplayNames(
      winners.filter((name) => !entrantBot(name)),
      signal,
    );
    return { rows: items.map(tournamentRow), hasMore };
  }
  return new SteadyList({ load, empty: t("tournaments.empty") });
}

/** @param {Api.Tournament} tournament */
function tournamentRow(tournament) {
  return {
    key: tournament.id,
    at: tournament.created_at,
    title: tournament.name,
    detail: joinFacts(
      describeWinners(tournament) || describeTournamentStatus(tournament),
      formatDate(tournament.created_at),
      tournament.stalled && t("tournament.stalled"),
      describeTournamentOptions(tournament),
    ),
    label: t("open"),
    href: links.tournament(tournament.id),
  };
}
