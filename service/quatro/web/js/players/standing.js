/**
 * @file This module words a registered player's name and results, for the several screens that show
 * them.
 */

import { h } from "../../sdk/src/ui/dom.js";
import { displayName, withHandle } from "../../sdk/src/words/names.js";
import { joinSentences } from "../../sdk/src/words/words.js";
import { links } from "../ui/links.js";
import { t, words } from "../words/words.js";

export const BOT_GAMES_FOR_RANK = 10;
const MAX_ABOVE_BOT_RATING = 150;

/**
 * Return the name to show for a player, which for a bot is in the page's language.
 * @param {Api.Player} player
 */
export const playerName = ({ name, bot, display_name }) =>
  bot ? displayName(words, { name, bot: name }) : withHandle(name, display_name);

/**
 * Return a link to a person's page, followed by their handle if it shows their display name.
 * @param {Api.Player | Api.Standing} player
 */
export const playerLink = ({ name, display_name: shown }) => [
  h("a", { href: links.player(name) }, h("bdi", {}, shown ?? name)),
  shown !== null && shown !== name && h("small", {}, ` (${name})`),
];

/** @param {Api.Player} player */
export const describeRating = ({ rating, uncertainty }) =>
  t("player.rating", { rating: Math.round(rating), uncertainty: Math.round(uncertainty) });

/**
 * Return why a player has no rank or has a held rating, or "" if neither is so.
 *
 * A rank brings the cap with it, so whoever has none is warned of that.
 * @param {Api.Player} player
 */
export function explainNeedForBotGames({ provisional, held, rating, bot_games, bot_rating }) {
  if (provisional) {
    const cap = Math.round((bot_rating ?? Infinity) + MAX_ABOVE_BOT_RATING);
    return joinSentences(
      t("player.no_rank", { count: bot_games }),
      t("player.cap_ahead"),
      cap < Math.round(rating) && t("player.cap_today", { rating: Math.round(rating), cap }),
    );
  }
  return held ? t("player.held", { rating: Math.round(bot_rating ?? 0) }) : "";
}

/** Return the column header "W–D–L". */
export const tallyHeader = () => h("abbr", { title: t("tally.long") }, t("tally"));

/**
 * Format wins, draws and losses, as in "3–0–1".
 * @param {Api.Player | Api.Standing} results
 */
export const formatTally = ({ wins, draws, losses }) => `${wins}–${draws}–${losses}`;
