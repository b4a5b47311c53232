/** @file This module shows who has entered a tournament, and how they stand. */

import { h } from "../../sdk/src/ui/dom.js";
import { badge, softText } from "../../sdk/src/ui/parts.js";
import { displayName } from "../../sdk/src/words/names.js";
import { formatTally, playerLink, tallyHeader } from "../players/standing.js";
import { signedInPlayer } from "../saved/account.js";
import { dataTable } from "../ui/parts.js";
import { entrantName, entrantNames } from "../words/names.js";
import { formatList, formatNumber, t, textIfKnown, words } from "../words/words.js";
import { findSystem } from "./systems.js";

/**
 * Return a sentence that names the tournament's winners or says that it had none, or "" before its
 * end.
 * @param {Api.Tournament} tournament
 */
export function describeWinners({ winners, standings }) {
  if (!winners) return "";
  if (!winners.length) return t("tournament.no_winner");
  // A list of tournaments has no standings, so there a winner is known only by name.
  const shown = entrantNames(standings);
  const names = winners.map((name) => shown.get(name) ?? entrantName(name));
  return t("tournament.winners", {
    names: formatList(names),
    count: names.length,
  });
}

/**
 * Return why the table's most points did not win the tournament, or "" if they did.
 * @param {Api.Tournament} tournament
 */
export function describeWhyNotWon({ winners, standings }) {
  if (!winners) return "";
  const mostPoints = Math.max(0, ...standings.map((each) => (each.removed ? 0 : each.points)));
  const leaders = standings.filter(
    ({ removed, points }) => removed && points && points >= mostPoints,
  );
  if (!leaders.length) return winners.length ? "" : t("tournament.no_winner.why");
  const shown = entrantNames(standings);
  const names = formatList(leaders.map(({ name }) => shown.get(name) ?? name));
  return t("tournament.leader_removed", { names, count: leaders.length });
}

/**
 * Return a sentence on how a tie for first place was broken, or nothing if there was no such tie.
 * @param {Api.Tournament} tournament
 */
export function describeTieBreak({ winners: names, decided_by, standings }) {
  const first = standings.find(({ name }) => name === names?.[0]);
  const second = standings.find(
    (each) => each !== first && !each.removed && each.points === first?.points,
  );
  if (!first || !second) return "";
  const shown = entrantNames(standings);
  return textIfKnown(`tournament.decided_by.${decided_by}`, {
    name: shown.get(first.name),
    other: shown.get(second.name),
    points: first.points,
    own: first.tiebreak,
    theirs: second.tiebreak,
  });
}

/**
 * Return an entrant's name, linked to their page unless they are a bot, with their badges.
 * @param {Api.Standing} standing
 */
function entrantLabel(standing) {
  const { name, bot, withdrawn, removed } = standing;
  return [
    bot ? displayName(words, standing) : playerLink(standing),
    name === signedInPlayer()?.name && badge(t("seat.you")),
    withdrawn && badge(t(removed ? "tournament.removed" : "tournament.withdrawn")),
  ];
}

/**
 * Return the table of standings or, before the first round, the list of entrants.
 * @param {Api.Tournament} tournament
 */
export function standingsTable({ standings, round, options }) {
  if (!standings.length) return softText(t("tournament.no_entrants"));
  if (round === null) {
    return h(
      "ul",
      { class: "rows" },
      standings.map((each) => h("li", {}, h("div", {}, entrantLabel(each)))),
    );
  }
  const headers = [
    t("rank"),
    t("player"),
    t("tournament.points"),
    tallyHeader(),
    t("tournament.tiebreak"),
  ];
  const rows = standings.map((each) => [
    each.rank,
    entrantLabel(each),
    h("strong", {}, formatNumber(each.points)),
    formatTally(each),
    formatNumber(each.tiebreak),
  ]);
  const system = findSystem(options.system);
  const help = h(
    "small",
    {},
    t("tournament.points_help"),
    " ",
    system && t(system.tieBreakHelpKey),
    standings.some(({ removed }) => removed) && ` ${t("tournament.removed_help")}`,
  );
  return [dataTable(t("tournament.standings"), headers, rows), help];
}
