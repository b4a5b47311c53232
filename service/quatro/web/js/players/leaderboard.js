/**
 * @file This module is the leaderboard screen, with the ranked players and the provisional ones.
 */

import { h, setChildren } from "../../sdk/src/ui/dom.js";
import { badge, panel, softText } from "../../sdk/src/ui/parts.js";
import { api } from "../api.js";
import { fetchFirstItems, MAX_PAGE_SIZE } from "../live/pages.js";
import { signedInPlayer } from "../saved/account.js";
import { csvLink } from "../ui/csv-link.js";
import { links } from "../ui/links.js";
import { button, columns, dataTable, screenHeading, stack } from "../ui/parts.js";
import { t } from "../words/words.js";
import {
  BOT_GAMES_FOR_RANK,
  formatTally,
  playerLink,
  playerName,
  tallyHeader,
} from "./standing.js";

/** @import { Child } from "../../sdk/src/ui/dom.js" */

const ROWS_PER_STEP = 10;

/**
 * How many rows each table shows. They outlast the screen, so that Back from a player's page shows
 * the same rows.
 */
const rowCounts = { ranked: ROWS_PER_STEP, provisional: ROWS_PER_STEP };

/** @param {import("../ui/links.js").ScreenContext} screen */
export async function showLeaderboard({ main, signal }) {
  const [ranked, provisional] = [
    leaderboardSection(false, signal),
    leaderboardSection(true, signal),
  ];
  setChildren(
    main,
    screenHeading(t("leaderboard.title")),
    softText(t("leaderboard.rating_help")),
    columns(
      panel(t("leaderboard.ranked"), softText(t("leaderboard.ranked_help")), ranked.element),
      panel(
        t("leaderboard.provisional"),
        softText(t("leaderboard.provisional_help")),
        provisional.element,
      ),
    ),
    csvLink(t("csv.leaderboard"), "/v1/leaderboard"),
  );
  await Promise.all([ranked.load(), provisional.load()]);
}

/**
 * Return the table of ranked or of provisional players with its More button, and a function that
 * loads it.
 * @type {(provisional: boolean, signal: AbortSignal) => {element: HTMLElement, load: () =>
 *   Promise<void>}}
 */
function leaderboardSection(provisional, signal) {
  const part = provisional ? "provisional" : "ranked";
  const table = h("div");
  const moreButton = button(t("more"), () => {
    rowCounts[part] += ROWS_PER_STEP;
    return load();
  });
  moreButton.hidden = true;

  async function load() {
    const { players, hasMore } = await fetchTopPlayers(rowCounts[part], provisional, signal);
    moreButton.hidden = !hasMore;
    setChildren(
      table,
      players.length ? leaderboardTable(players, provisional) : softText(t("leaderboard.empty")),
    );
  }

  return { element: stack(table, moreButton), load };
}

/**
 * Return the best `count` or so players, in the service's order, and whether there are more.
 *
 * Ratings move while the list is read, so it is always read from its top. Whoever rises between two
 * pages is on neither, so a list of several pages is read twice.
 * @type {(count: number, provisional: boolean, signal: AbortSignal) =>
 *   Promise<{players: Api.Player[], hasMore: boolean}>}
 */
async function fetchTopPlayers(count, provisional, signal) {
  const read = () =>
    fetchFirstItems(count, (page) => api().players.leaderboard({ provisional, ...page, signal }));
  const first = await read();
  const last = first.items.length > MAX_PAGE_SIZE ? await read() : first;
  const latest = new Map([...first.items, ...last.items].map((player) => [player.name, player]));
  /** @param {Api.Player} player */
  const hasNotPlayed = (player) => Number(provisional && player.games === 0);
  const players = [...latest.values()].sort(
    (one, other) => hasNotPlayed(one) - hasNotPlayed(other) || other.rating - one.rating,
  );
  return { players, hasMore: last.hasMore };
}

/** @type {(players: Api.Player[], provisional: boolean) => Child} */
function leaderboardTable(players, provisional) {
  const headers = [
    t(provisional ? "leaderboard.bot_games" : "rank"),
    t("player"),
    t("rating"),
    tallyHeader(),
  ];
  const rows = players.map((player) => [
    provisional ? `${player.bot_games}/${BOT_GAMES_FOR_RANK}` : (player.rank ?? "–"),
    [
      player.bot
        ? h("a", { href: links.player(player.name) }, playerName(player))
        : playerLink(player),
      player.name === signedInPlayer()?.name && badge(t("seat.you")),
      player.held && badge(t("leaderboard.held")),
    ],
    [Math.round(player.rating), h("small", {}, ` ±${Math.round(player.uncertainty)}`)],
    formatTally(player),
  ]);
  return [
    dataTable(t(provisional ? "leaderboard.provisional" : "leaderboard.ranked"), headers, rows),
    players.some(({ held }) => held) && h("small", {}, t("leaderboard.held_help")),
  ];
}
