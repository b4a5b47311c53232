// A registered player's name and results, as several screens show them.

import { h } from "../ui/dom.js";
import { displayName } from "../words/names.js";
import { t } from "../words/words.js";

/** @param {Api.Player} player */
export const playerName = ({ name, bot }) => displayName({ name, bot: bot ? name : null });

/** @param {Api.Player} player */
export const describeRating = ({ rating, uncertainty }) =>
  t("player.rating", { rating: Math.round(rating), uncertainty: Math.round(uncertainty) });

/**
 * Why a player has no rank, or a held rating. Empty if neither is so.
 * @param {Api.Player} player
 */
export function explainNeedForBotGames({ provisional, held, bot_games, bot_rating }) {
  if (provisional) return t("player.no_rank", { count: bot_games });
  return held ? t("player.held", { rating: Math.round(bot_rating ?? 0) }) : "";
}

export const tallyHeader = () => h("abbr", { title: t("tally.long") }, t("tally"));

/** @param {Api.Player | Api.Standing} results */
export const formatTally = ({ wins, draws, losses }) => `${wins}–${draws}–${losses}`;
