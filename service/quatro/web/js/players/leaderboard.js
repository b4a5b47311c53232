// The ranked players, and then the provisional ones.

import { get } from "../api.js";
import { firstOf, LARGEST_PAGE } from "../live/pages.js";
import { fill, h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { aside, badge, button, columns, dataTable, heading, panel, stack } from "../ui/parts.js";
import { me } from "../saved/account.js";
import { t } from "../words/words.js";
import { playerName, tally, tallyHead } from "./standing.js";

const STEP = 10;
const BOT_GAMES_FOR_RANK = 10;

// How far More has gone, so that Back from a player's page shows the same rows.
const lengths = { ranked: STEP, provisional: STEP };

/** @param {import("../ui/links.js").Screen} screen */
export async function showLeaderboard({ main, signal }) {
  const [ranked, provisional] = [ladderPart(false, signal), ladderPart(true, signal)];
  fill(
    main,
    heading(t("leaderboard.title")),
    aside(t("leaderboard.rating_help")),
    columns(
      panel(t("leaderboard.ranked"), aside(t("leaderboard.ranked_help")), ranked.element),
      panel(
        t("leaderboard.provisional"),
        aside(t("leaderboard.provisional_help")),
        provisional.element,
      ),
    ),
  );
  await Promise.all([ranked.load(), provisional.load()]);
}

/**
 * @type {(provisional: boolean, signal: AbortSignal) => {element: HTMLElement, load: () =>
 *   Promise<void>}}
 */
function ladderPart(provisional, signal) {
  const part = provisional ? "provisional" : "ranked";
  const table = h("div");
  const moreButton = button(t("more"), () => {
    lengths[part] += STEP;
    return load();
  });
  moreButton.hidden = true;

  async function load() {
    const { players, hasMore } = await best(lengths[part], provisional, signal);
    moreButton.hidden = !hasMore;
    fill(table, players.length ? tableOf(players, provisional) : aside(t("leaderboard.empty")));
  }

  return { element: stack(table, moreButton), load };
}

/**
 * Ratings move while one reads, so the table is always read from its top. Whoever rises between
 * two pages is on neither, and only a second reading finds them.
 * @type {(count: number, provisional: boolean, signal: AbortSignal) =>
 *   Promise<{players: Api.Player[], hasMore: boolean}>}
 */
async function best(count, provisional, signal) {
  const read = () =>
    firstOf(count, (page) => get("/v1/leaderboard", { query: { provisional, ...page }, signal }));
  const first = await read();
  const last = first.items.length > LARGEST_PAGE ? await read() : first;
  const latest = new Map([...first.items, ...last.items].map((player) => [player.name, player]));
  const players = [...latest.values()].sort((one, other) => other.rating - one.rating);
  return { players, hasMore: last.hasMore };
}

/** @type {(players: Api.Player[], provisional: boolean) => import("../ui/dom.js").Child} */
function tableOf(players, provisional) {
  const heads = [
    t(provisional ? "leaderboard.bot_games" : "rank"),
    t("player"),
    t("rating"),
    tallyHead(),
  ];
  const rows = players.map((player) => [
    provisional ? `${player.bot_games}/${BOT_GAMES_FOR_RANK}` : (player.rank ?? "–"),
    [
      h("a", { href: links.player(player.name) }, playerName(player)),
      player.name === me()?.name && badge(t("seat.you")),
      player.held && badge(t("leaderboard.held")),
    ],
    [Math.round(player.rating), h("small", {}, ` ±${Math.round(player.uncertainty)}`)],
    tally(player),
  ]);
  return [
    dataTable(t(provisional ? "leaderboard.provisional" : "leaderboard.ranked"), heads, rows),
    players.some(({ held }) => held) && h("small", {}, t("leaderboard.held_help")),
  ];
}
