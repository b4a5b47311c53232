/**
 * @file This module finds out what a finished game meant for the signed-in player.
 *
 * The service works that out a moment after the game's end, so the page may have to ask again.
 */

import { joinSentences } from "../../sdk/src/words/words.js";
import { api, connection } from "../api.js";
import { BOT_GAMES_FOR_RANK } from "../players/standing.js";
import { describeOwnExit } from "../tournaments/controls.js";
import { signedInPlayer } from "../saved/account.js";
import { t } from "../words/words.js";

/** The page gives up, because an old game's Record is not on the first page, and never will be. */
const MAX_ATTEMPTS = 5;
const RETRY_SECONDS = 2;

/**
 * Return how a game changed the player's rating, or that it put them out of its tournament, or "".
 * @type {(game: Api.Game, signal: AbortSignal) => Promise<string>}
 */
export async function fetchConsequence({ id, rated, tournament, you, result }, signal) {
  const name = signedInPlayer()?.name;
  if (!name || you === null || result?.reason === "abandoned" || !(rated || tournament)) return "";
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt += 1) {
    const read = tournament
      ? fetchWithdrawal(name, tournament, signal)
      : fetchRatingChange(name, id, signal);
    const text = await read.catch(() => "");
    if (text) return text;
    await connection.pauseUntilVisible(RETRY_SECONDS, signal);
  }
  return "";
}

/**
 * Return a sentence on how the game changed the player's rating, or "" if it has no Record yet.
 * @type {(name: string, id: string, signal: AbortSignal) => Promise<string>}
 */
async function fetchRatingChange(name, id, signal) {
  const { items } = await api().players.games(name, { signal, retries: 0 });
  const record = items.find((each) => each.id === id);
  if (!record) return "";
  const { rating_before: before, rating_after: after } = record;
  if (before === null || after === null) return t("game.not_counted");
  const change = t("game.rating", { before: Math.round(before), after: Math.round(after) });
  // A player's standing explains only their latest rated game.
  if (record !== items.find(({ rating_after }) => rating_after !== null)) return change;
  return joinSentences(
    change,
    explainCap(await api().players.get(name, { signal, retries: 0 }), record),
  );
}

/**
 * Return why the cap holds the player's rating down after this game, or "" if it does not.
 * @type {(player: Api.Player, record: Api.Record) => string}
 */
function explainCap({ held, bot_games, bot_rating }, { seats }) {
  if (!held) return "";
  const isBotGame = seats.length === 2 && seats.some(({ bot }) => bot);
  const key = isBotGame && bot_games === BOT_GAMES_FOR_RANK ? "game.now_held" : "game.held";
  return t(key, { rating: Math.round(bot_rating ?? 0) });
}

/**
 * Return a sentence that says that the player is out of the tournament, or "" if they are still in.
 * @type {(name: string, id: string, signal: AbortSignal) => Promise<string>}
 */
async function fetchWithdrawal(name, id, signal) {
  const { standings } = await api().tournaments.get(id, { signal, retries: 0 });
  const own = standings.find((each) => each.name === name);
  return own?.withdrawn ? describeOwnExit(own) : "";
}
