// Who has entered a tournament, and how they stand.

import { tally, tallyHead } from "../players/standing.js";
import { me } from "../saved/account.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { aside, badge, dataTable } from "../ui/parts.js";
import { ownName } from "../words/names.js";
import { list, maybe, number, t } from "../words/words.js";

/** @param {Api.Tournament} tournament */
export function winners({ winners: names, standings }) {
  const best = standings.filter(({ name }) => names?.includes(name));
  if (!best.length) return "";
  return t("tournament.winners", { names: list(best.map(ownName)), count: best.length });
}

/**
 * How a tie for first place was broken, if one was.
 * @param {Api.Tournament} tournament
 */
export function tieBreak({ winners: names, decided_by, standings }) {
  const first = standings.find(({ name }) => name === names?.[0]);
  const second = standings.find((each) => each !== first && each.points === first?.points);
  if (!first || !second) return "";
  return maybe(`tournament.decided_by.${decided_by}`, {
    name: ownName(first),
    other: ownName(second),
    points: first.points,
    own: first.tiebreak,
    theirs: second.tiebreak,
  });
}

/** @param {Api.Standing} standing */
function entrant(standing) {
  const { name, bot, withdrawn } = standing;
  return [
    bot ? ownName(standing) : h("a", { href: links.player(name) }, name),
    name === me()?.name && badge(t("seat.you")),
    withdrawn && badge(t("tournament.withdrawn")),
  ];
}

/** @param {Api.Tournament} tournament */
export function standingsTable({ standings, round, options }) {
  if (!standings.length) return aside(t("tournament.no_entrants"));
  if (round === null) {
    return h(
      "ul",
      { class: "rows" },
      standings.map((each) => h("li", {}, h("div", {}, entrant(each)))),
    );
  }
  const heads = [
    t("rank"),
    t("player"),
    t("tournament.points"),
    tallyHead(),
    t("tournament.tiebreak"),
  ];
  const rows = standings.map((each) => [
    each.rank,
    entrant(each),
    h("strong", {}, number(each.points)),
    tally(each),
    number(each.tiebreak),
  ]);
  const help = h(
    "small",
    {},
    t("tournament.points_help"),
    " ",
    maybe(`tournament.tiebreak.${options.system}`),
  );
  return [dataTable(t("tournament.standings"), heads, rows), help];
}
