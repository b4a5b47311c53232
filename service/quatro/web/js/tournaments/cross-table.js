/**
 * @file This module draws the cross-table, which shows the points that each entrant took from each
 * opponent.
 */

import { h } from "../ui/dom.js";
import { dataTable } from "../ui/parts.js";
import { displayName } from "../words/names.js";
import { formatNumber, t } from "../words/words.js";

/**
 * @typedef {object} Meeting A Meeting is one entrant's pairing in one round.
 * @property {string | undefined} rival The opponent's name. A bye has none.
 * @property {number | null} points The points taken so far, or null if no game has counted yet.
 */

/**
 * Return the points that a seat took from a game, or null if the game is unfinished or does not
 * count.
 * @type {(game: Api.TournamentGame, seat: number) => number | null}
 */
function pointsForSeat({ status, counts, ending, winner }, seat) {
  if (status !== "finished" || !counts) return null;
  return ending === "draw" ? 0.5 : Number(winner === seat);
}

/**
 * Return each entrant's meetings, indexed by round. Two entrants meet in one round only.
 * @param {Api.TournamentGame[]} games
 */
function meetingsByEntrant(games) {
  /** @type {Map<string, Meeting[]>} */
  const meetings = new Map();
  for (const game of games) {
    game.names.forEach((name, seat) => {
      const own = meetings.get(name) ?? [];
      meetings.set(name, own);
      own[game.round] ??= { rival: game.names[1 - seat], points: null };
      const points = pointsForSeat(game, seat);
      if (points !== null) own[game.round].points = (own[game.round].points ?? 0) + points;
    });
  }
  return meetings;
}

/** @type {(tournament: Api.Tournament, games: Api.TournamentGame[]) => HTMLElement[]} */
export function crossTable({ standings, options, round, status }, games) {
  const meetings = meetingsByEntrant(games);
  const places = new Map(standings.map(({ name }, index) => [name, index + 1]));
  const isSwiss = options.system === "swiss";
  const numbers = Array.from(
    { length: isSwiss ? (round ?? 0) : standings.length },
    (_, index) => index + 1,
  );

  const noResult = status === "playing" ? "…" : "–";
  /** @param {Meeting} meeting */
  const score = ({ points }) => (points === null ? noResult : formatNumber(points));

  /** @type {(name: string, column: number) => string} */
  function cell(name, column) {
    const own = meetings.get(name) ?? [];
    const other = standings[column - 1]?.name;
    const meeting = isSwiss ? own[column] : own.find((each) => each?.rival === other);
    if (!meeting) return !isSwiss && other === name ? "×" : "";
    if (!isSwiss) return score(meeting);
    if (!meeting.rival) return t("cross.bye", { points: formatNumber(options.games / 2) });
    return t("cross.against", { points: score(meeting), rival: places.get(meeting.rival) });
  }

  const heads = [
    t("cross.number"),
    t("player"),
    ...numbers.map((each) => (isSwiss ? t("tournament.round", { round: each }) : each)),
    t("tournament.points"),
  ];
  const rows = standings.map((each, index) => [
    index + 1,
    displayName(each),
    ...numbers.map((column) => cell(each.name, column)),
    h("strong", {}, formatNumber(each.points)),
  ]);
  const table = dataTable(t("cross.title"), heads, rows);
  table.classList.add("cross");
  table.classList.toggle("swiss", isSwiss);
  return [table, h("small", {}, t(isSwiss ? "cross.swiss_help" : "cross.help"))];
}
