/**
 * @file This module is a player's page, with their standing, their rating over time, a head-to-head
 * score, and their games.
 */

import { QuatroError } from "../../sdk/src/errors.js";
import { h, setChildren } from "../../sdk/src/ui/dom.js";
import { panel, softText } from "../../sdk/src/ui/parts.js";
import { joinFacts } from "../../sdk/src/words/words.js";
import { api } from "../api.js";
import { fetchFirstItems } from "../live/pages.js";
import { signedInPlayer } from "../saved/account.js";
import { csvLink } from "../ui/csv-link.js";
import { field, form, plainInput } from "../ui/forms.js";
import { links, replaceAddress } from "../ui/links.js";
import { message } from "../ui/message.js";
import { columns, linkButton, screenHeading, stack } from "../ui/parts.js";
import { SteadyList } from "../ui/steady-list.js";
import { BOT_LEVELS } from "../words/names.js";
import { languages, t } from "../words/words.js";
import { ratingChart } from "./chart.js";
import { recordRow } from "./records.js";
import { describeRating, explainNeedForBotGames, playerName } from "./standing.js";

const MAX_CHARTED_GAMES = 200;

/** @param {import("../ui/links.js").ScreenContext} screen */
export async function showPlayer({ main, subject, query, signal }) {
  const player = await api().players.get(subject, { signal });
  const { name } = player;
  const isMe = name === signedInPlayer()?.name;
  const chart = h(
    "div",
    {},
    player.bot && softText(t("chart.fixed", { rating: Math.round(player.rating) })),
  );
  const games = finishedGamesList(name, undefined, signal);
  setChildren(
    main,
    screenHeading(player.display_name ?? playerName(player)),
    player.display_name && softText(t("player.handle", { name })),
    h("p", {}, describeStanding(player)),
    explainNeedForBotGames(player) && softText(explainNeedForBotGames(player)),
    isMe && h("p", {}, linkButton(t("account.yours"), links.account())),
    !isMe &&
      !player.bot &&
      h("p", {}, linkButton(t("challenge.button"), links.challenge(name), "primary")),
    columns(
      stack(
        panel(t("rating"), chart),
        headToHeadPanel(
          player,
          query.get("versus") ?? (isMe ? undefined : signedInPlayer()?.name),
          signal,
        ),
      ),
      panel(
        t("player.games"),
        !isMe && softText(t("player.public_only")),
        games.element,
        gamesCsvLink(name, signal),
      ),
    ),
  );
  await Promise.all([games.update(), !player.bot && drawChart(chart, name, signal)]);
}

/**
 * Fetch the player's latest rated games, and draw their chart in the element.
 * @type {(element: HTMLElement, name: string, signal: AbortSignal) => Promise<void>}
 */
async function drawChart(element, name, signal) {
  const { items } = await fetchFirstItems(MAX_CHARTED_GAMES, (page) =>
    api().players.games(name, { rated: true, ...page, signal }),
  );
  setChildren(element, ratingChart(items.reverse()));
}

/**
 * Return the link to a player's games as CSV, which has the private ones if they are the viewer's.
 * @type {(name: string, signal: AbortSignal) => HTMLElement}
 */
function gamesCsvLink(name, signal) {
  const viewer = signedInPlayer();
  /** @type {import("../ui/csv-link.js").CsvFetcher} */
  const fetchOwn = (options) => api(viewer?.token).players.gamesCsv(name, { ...options, signal });
  return csvLink(
    t("csv.games"),
    `/v1/players/${name}/games`,
    viewer?.name === name ? fetchOwn : undefined,
  );
}

/**
 * Return one line with the player's rating, rank and results, and whether they are online.
 * @param {Api.Player} player
 */
function describeStanding(player) {
  const { rank, wins, draws, losses, online } = player;
  return joinFacts(
    describeRating(player),
    rank === null ? t("leaderboard.provisional") : t("player.rank", { rank }),
    t("player.tally", { wins, draws, losses }),
    online && t("player.online"),
  );
}

/**
 * Return a list, not yet loaded, of the player's finished games, or of those against one opponent.
 * @type {(name: string, opponent: string | undefined, signal: AbortSignal) => SteadyList}
 */
function finishedGamesList(name, opponent, signal) {
  /** @param {number} count */
  async function load(count) {
    const { items, hasMore } = await fetchFirstItems(count, (page) =>
      api(signedInPlayer()?.token).players.games(name, { opponent, ...page, signal }),
    );
    return { rows: items.map(recordRow), hasMore };
  }
  return new SteadyList({ load, empty: t("player.no_games") });
}

/**
 * Return the panel that compares the player with another, starting with `rival` if one is given.
 * @type {(player: Api.Player, rival: string | undefined, signal: AbortSignal) => HTMLElement}
 */
function headToHeadPanel(player, rival, signal) {
  const { name } = player;
  const input = plainInput(rival);
  const result = h("div", { role: "status" });
  const games = h("div");

  async function compare() {
    const other = await findPlayer(input.value, signal);
    // The score counts the viewer's private games, and only the viewer's own list has those.
    const [first, second] =
      other.name === signedInPlayer()?.name ? [other, player] : [player, other];
    const tally = await api(signedInPlayer()?.token).players.versus(first.name, second.name, {
      signal,
    });
    const list = finishedGamesList(first.name, second.name, signal);
    await list.update();
    replaceAddress(links.player(name, other.name));
    const names = { name: playerName(first), other: playerName(second) };
    setChildren(result, h("p", {}, h("strong", {}, t("versus.result", { ...names, ...tally }))));
    setChildren(games, list.element);
  }

  if (rival) compare().catch((error) => message.showError(error));
  const compareForm = form(
    t("versus.compare"),
    compare,
    field(t("versus.other"), input, t("versus.help")),
  );
  return panel(t("versus.title"), compareForm, result, games);
}

/**
 * Return the level of the bot that has this name in any of the page's languages, if one has.
 *
 * The service knows a bot by its level, which is not what the page shows.
 * @param {string} typed
 */
function botLevelNamed(typed) {
  const wanted = typed.trim().replace(/\s+/g, " ").toLowerCase();
  return BOT_LEVELS.find((level) =>
    Object.values(languages).some((words) => words[`bot.${level}`].toLowerCase() === wanted),
  );
}

/**
 * Fetch the player or the bot whose name was typed, or throw a `not_found` error.
 * @type {(typed: string, signal: AbortSignal) => Promise<Api.Player>}
 */
export async function findPlayer(typed, signal) {
  const name = botLevelNamed(typed) ?? typed.trim();
  // A name with any other character could turn the path into another route.
  if (!/^[\w-]+$/.test(name)) {
    throw new QuatroError({ status: 404, code: "not_found", params: { reason: "player" } });
  }
  return api().players.get(name, { signal });
}
