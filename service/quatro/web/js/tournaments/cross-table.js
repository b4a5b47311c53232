/**
 * @file This module draws the cross-table, which shows the points that each entrant took from each
 * opponent.
 */

import { h } from "../../sdk/src/ui/dom.js";
import { dataTable } from "../ui/parts.js";
import { entrantNames } from "../words/names.js";
import { formatNumber, t } from "../words/words.js";
import { findSystem } from "./systems.js";

/**
 * @typedef {object} Meeting A Meeting is one entrant's pairing in one round.
 * @property {string | undefined} rival The opponent's name. A bye has none.
 * @property {number | null} points The points taken so far, or null if no game has counted yet.
 *
 * @typedef {object} Layout A Layout gives the columns between an entrant's name and their points.
 * @property {(string | number)[]} headers
 * @property {(name: string, meetings: Meeting[]) => string[]} cells This gives one entrant's cells.
 * @property {string} help
 * @property {string} [className]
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

/**
 * Return a meeting's points as text, or a mark that says whether a result may still come.
 * @type {(meeting: Meeting, tournament: Api.Tournament) => string}
 */
function formatPoints({ points }, { status }) {
  if (points !== null) return formatNumber(points);
  return status === "playing" ? "…" : "–";
}

/**
 * Return the layout with a column for each opponent, numbered as in the standings.
 * @type {(tournament: Api.Tournament) => Layout}
 */
function layoutByOpponent(tournament) {
  const { standings } = tournament;
  return {
    headers: standings.map((_, index) => index + 1),
    cells: (name, meetings) =>
      standings.map((opponent) => {
        const meeting = meetings.find((each) => each?.rival === opponent.name);
        if (meeting) return formatPoints(meeting, tournament);
        return opponent.name === name ? "×" : "";
      }),
    help: t("cross.help"),
  };
}

/**
 * Return the layout with a column for each round so far, whose cells also name the opponent.
 * @type {(tournament: Api.Tournament) => Layout}
 */
function layoutByRound(tournament) {
  const { standings, options } = tournament;
  const places = new Map(standings.map(({ name }, index) => [name, index + 1]));
  const rounds = Array.from({ length: tournament.round ?? 0 }, (_, index) => index + 1);
  return {
    headers: rounds.map((round) => t("tournament.round", { round })),
    cells: (_, meetings) =>
      rounds.map((round) => {
        const meeting = meetings[round];
        if (!meeting) return "";
        if (!meeting.rival) return t("cross.bye", { points: formatNumber(options.games / 2) });
        const points = formatPoints(meeting, tournament);
        return t("cross.against", { points, rival: places.get(meeting.rival) });
      }),
    help: t("cross.swiss_help"),
    className: "swiss",
  };
}

const LAYOUTS = { opponent: layoutByOpponent, round: layoutByRound };

/**
 * Return the cross-table, laid out as the tournament's system asks, and a line on how to read it.
 * @type {(tournament: Api.Tournament, games: Api.TournamentGame[]) => HTMLElement[]}
 */
export function crossTable(tournament, games) {
  const meetings = meetingsByEntrant(games);
  // A page that is older than the service still shows a system that it does not know.
  const columnsBy = findSystem(tournament.options.system)?.crossTableBy ?? "opponent";
  const layout = LAYOUTS[columnsBy](tournament);
  const headers = [t("cross.number"), t("player"), ...layout.headers, t("tournament.points")];
  const names = entrantNames(tournament.standings);
  const rows = tournament.standings.map((each, index) => [
    index + 1,
    names.get(each.name),
    ...layout.cells(each.name, meetings.get(each.name) ?? []),
    h("strong", {}, formatNumber(each.points)),
  ]);
  const table = dataTable(t("cross.title"), headers, rows);
  table.classList.add("cross");
  if (layout.className) table.classList.add(layout.className);
  return [table, h("small", {}, layout.help)];
}
