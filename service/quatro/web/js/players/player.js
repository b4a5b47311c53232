// A player's page: their standing, their rating over time, head-to-head, and their games.

import { get, Problem } from "../api.js";
import { firstOf } from "../live/pages.js";
import { me } from "../saved/account.js";
import { fill, h } from "../ui/dom.js";
import { field, form, plainInput } from "../ui/forms.js";
import { links, rename } from "../ui/links.js";
import { report } from "../ui/notice.js";
import { aside, columns, heading, linkButton, panel, stack } from "../ui/parts.js";
import { SteadyList } from "../ui/steady-list.js";
import { LEVELS } from "../words/names.js";
import { facts, languages, t } from "../words/words.js";
import { ratingChart } from "./chart.js";
import { recordRow } from "./records.js";
import { playerName, tellRating, whyBotGames } from "./standing.js";

const CHARTED_GAMES = 200;

/** @param {import("../ui/links.js").Screen} screen */
export async function showPlayer({ main, subject, query, signal }) {
  const player = await get("/v1/players/{name}", { path: { name: subject }, signal });
  const { name } = player;
  const isMe = name === me()?.name;
  const chart = h("div");
  const games = gamesOf(name, undefined, signal);
  fill(
    main,
    heading(playerName(player)),
    h("p", {}, standing(player)),
    whyBotGames(player) && aside(whyBotGames(player)),
    isMe && h("p", {}, linkButton(t("account.yours"), links.account())),
    !isMe &&
      !player.bot &&
      h("p", {}, linkButton(t("challenge.button"), links.challenge(name), "primary")),
    columns(
      stack(
        panel(t("rating"), chart),
        headToHead(player, query.get("versus") ?? (isMe ? undefined : me()?.name), signal),
      ),
      panel(t("player.games"), !isMe && aside(t("player.public_only")), games.element),
    ),
  );
  const rated = firstOf(CHARTED_GAMES, (page) =>
    get("/v1/players/{name}/games", { path: { name }, query: { rated: true, ...page }, signal }),
  );
  await Promise.all([
    games.update(),
    rated.then(({ items }) => fill(chart, ratingChart(items.reverse()))),
  ]);
}

/** @param {Api.Player} player */
function standing(player) {
  const { rank, wins, draws, losses, online } = player;
  return facts(
    tellRating(player),
    rank === null ? t("leaderboard.provisional") : t("player.rank", { rank }),
    t("player.tally", { wins, draws, losses }),
    online && t("player.online"),
  );
}

/** @type {(name: string, opponent: string | undefined, signal: AbortSignal) => SteadyList} */
function gamesOf(name, opponent, signal) {
  /** @param {number} count */
  async function load(count) {
    const { items, hasMore } = await firstOf(count, (page) =>
      get("/v1/players/{name}/games", {
        path: { name },
        query: { opponent, ...page },
        token: me()?.token,
        signal,
      }),
    );
    return { rows: items.map(recordRow), hasMore };
  }
  return new SteadyList({ load, empty: t("player.no_games") });
}

/** @type {(player: Api.Player, rival: string | undefined, signal: AbortSignal) => HTMLElement} */
function headToHead(player, rival, signal) {
  const { name } = player;
  const input = plainInput(rival);
  const result = h("div", { role: "status" });
  const games = h("div");

  async function compare() {
    const other = await findPlayer(input.value, signal);
    const tally = await get("/v1/players/{name}/versus/{other}", {
      path: { name, other: other.name },
      token: me()?.token,
      signal,
    });
    const list = gamesOf(name, other.name, signal);
    await list.update();
    rename(links.player(name, other.name));
    const names = { name: playerName(player), other: playerName(other) };
    fill(result, h("p", {}, h("strong", {}, t("versus.result", { ...names, ...tally }))));
    fill(games, list.element);
  }

  if (rival) compare().catch(report);
  const asking = form(
    t("versus.compare"),
    compare,
    field(t("versus.other"), input, t("versus.help")),
  );
  return panel(t("versus.title"), asking, result, games);
}

/**
 * The service knows a bot by its level, which is not what the page shows.
 * @param {string} typed
 */
function botCalled(typed) {
  const wanted = typed.trim().replace(/\s+/g, " ").toLowerCase();
  return LEVELS.find((level) =>
    Object.values(languages).some((words) => words[`bot.${level}`].toLowerCase() === wanted),
  );
}

/** @type {(typed: string, signal: AbortSignal) => Promise<Api.Player>} */
export async function findPlayer(typed, signal) {
  const name = botCalled(typed) ?? typed.trim();
  // Anything else would make another route of the path.
  if (!/^[\w-]+$/.test(name)) {
    throw new Problem({ status: 404, code: "not_found", params: { reason: "player" } });
  }
  return get("/v1/players/{name}", { path: { name }, signal });
}
