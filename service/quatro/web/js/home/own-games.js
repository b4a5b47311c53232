/**
 * @file This module lists the viewer's games: those of this browser's guest seats, and those of the
 * player who is signed in.
 */

import { pause } from "../../sdk/src/pause.js";
import { panel } from "../../sdk/src/ui/parts.js";
import { describeGameOptions } from "../../sdk/src/words/options.js";
import { joinFacts } from "../../sdk/src/words/words.js";
import { api, connection } from "../api.js";
import { watchSeat } from "../live/own-seats.js";
import { fetchFirstItems } from "../live/pages.js";
import { offersAwaiting } from "../live/rematch-offers.js";
import { watchedGames } from "../live/watched-games.js";
import { fetchDisplayNames } from "../players/display-names.js";
import { recordRow } from "../players/records.js";
import { signedInPlayer } from "../saved/account.js";
import { forgetSeat, isSolo, playableSeats, savedSeats, savedSeatsIn } from "../saved/seats.js";
import { links } from "../ui/links.js";
import { message } from "../ui/message.js";
import { SteadyList } from "../ui/steady-list.js";
import { hostName, inlineHandle, listNames } from "../words/names.js";
import { formatDateAndTime, formatList, t, words } from "../words/words.js";

/**
 * @import { SavedSeat } from "../saved/seats.js"
 * @import { Row } from "../ui/steady-list.js"
 *
 * @typedef {object} Entry An Entry is a row for one of the viewer's seats, or for an offer of a
 *   seat.
 * @property {Row} row The row's key is the game's id.
 * @property {number} time
 * @property {boolean} [isOver]
 * @property {boolean} [isSolo] True if no one is in the game but bots and whoever is at this
 *   device.
 *
 * @typedef {{entries: Entry[], hasMore: boolean}} EntryPage
 */

/** A game that takes longer than this to read gets a placeholder until it has been. */
const MAX_WAIT_FOR_GAMES_SECONDS = 0.8;
/** The list is loaded at most this often, since a player's bot may move many times a second. */
const MIN_RELOAD_SECONDS = 1;

/**
 * Return the panel of the viewer's games, which keeps itself fresh, and a promise of its first
 * load.
 * @param {AbortSignal} signal
 */
export function ownGamesPanel(signal) {
  /** @param {number} count */
  async function load(count) {
    const found = await Promise.all([loadPlayerEntries(count, signal), loadGuestEntries(count)]);
    const offers = offersAwaiting().map(({ game, offered, askers }) =>
      offerEntry(game.id, t("own.rematch", askers), offered, game.you),
    );
    const all = mostUrgentPerGame([...found.flatMap((each) => each.entries), ...offers]);
    return {
      rows: all.slice(0, count).map((entry) => entry.row),
      hasMore: all.length > count || found.some((each) => each.hasMore),
    };
  }

  const gameList = new SteadyList({ load, empty: t("own.empty") });
  updateAtNews(gameList, signal);
  return { element: panel(t("own.title"), gameList.element), loaded: gameList.update() };
}

/**
 * Update the list whenever a game has news or the person comes back to the tab, until the signal
 * aborts.
 * @type {(list: SteadyList, signal: AbortSignal) => Promise<void>}
 */
async function updateAtNews(list, signal) {
  const nextNews = () =>
    AbortSignal.any([watchedGames.news.signal, connection.tab.wake.signal, signal]);
  for (let news = nextNews(); ;) {
    if (!news.aborted) await new Promise((resolve) => news.addEventListener("abort", resolve));
    if (signal.aborted) return;
    // News that comes during the update is kept for the next one.
    news = nextNews();
    await list.update().catch((error) => message.showError(error));
    await pause(MIN_RELOAD_SECONDS, signal);
  }
}

/**
 * Return an entry's rank, lowest first: a person waits for the viewer, a bot does, it is someone
 * else's turn, or the game is over.
 * @param {Entry} entry
 */
function urgencyRank({ row, isOver, isSolo }) {
  if (row.urgent) return isSolo ? 1 : 0;
  return isOver ? 3 : 2;
}

/**
 * Sort the entries by urgency and then newest first, and keep only the first for each game.
 * @param {Entry[]} entries
 */
function mostUrgentPerGame(entries) {
  return entries
    .toSorted((one, other) => urgencyRank(one) - urgencyRank(other) || other.time - one.time)
    .filter(({ row }, index, all) => all.findIndex((each) => each.row.key === row.key) === index);
}

/**
 * Return the entries for this browser's guest seats, with at most `count` finished games.
 *
 * Any game that is not known to be over may be waiting for a move, so all of those are read.
 * @type {(count: number) => Promise<EntryPage>}
 */
async function loadGuestEntries(count) {
  const finishedIds = [
    ...new Set(
      savedSeats()
        .filter(({ over }) => over)
        .map(({ game }) => game),
    ),
  ];
  const listedSeats = () => savedSeats().filter(({ game }) => finishedIds.indexOf(game) < count);
  const reads = listedSeats().map(({ game, token }) => watchedGames.watch(game, token).loaded);
  await Promise.race([Promise.all(reads), pause(MAX_WAIT_FOR_GAMES_SECONDS)]);
  return { entries: listedSeats().flatMap(guestEntry), hasMore: finishedIds.length > count };
}

/**
 * Return a list with the saved seat's entry, or an empty one if the seat is gone.
 *
 * A game that has not been read gets a placeholder, so that it does not hold up the others.
 * @type {(saved: SavedSeat) => Entry[]}
 */
function guestEntry(saved) {
  const { game: id, token, seat, at } = saved;
  const game = watchSeat(saved);
  if (game?.result && game.round === null) forgetSeat(token);
  if (!savedSeatsIn(id).some((each) => each.token === token)) return [];
  if (game) return [gameEntry(game)];
  const texts = { title: t("own.a_game"), detail: t("own.unread"), label: t("open") };
  return [{ row: { ...texts, key: id, href: links.game(id, seat) }, time: at }];
}

/**
 * Return the entries for the signed-in player's invitations, unfinished games and past games.
 * @type {(count: number, signal: AbortSignal) => Promise<EntryPage>}
 */
async function loadPlayerEntries(count, signal) {
  const player = signedInPlayer();
  if (!player) return { entries: [], hasMore: false };
  const { name, token } = player;
  /** @param {boolean} my_turn */
  const unfinished = (my_turn) =>
    fetchFirstItems(count, (page) => api(token).me.games({ my_turn, ...page, signal }));
  const lists = await Promise.all([
    fetchFirstItems(count, (query) => api(token).me.invitations({ ...query, signal })),
    unfinished(true),
    unfinished(false),
    fetchFirstItems(count, (query) => api(token).players.games(name, { ...query, signal })),
  ]);
  const [invited, onTurn, others, past] = lists;
  for (const { id } of [...onTurn.items, ...others.items]) watchedGames.watch(id, token);
  await fetchDisplayNames(
    others.items.flatMap((game) => game.invited),
    signal,
  );
  return {
    entries: [
      ...invited.items.map(invitationEntry),
      ...[...onTurn.items, ...others.items].map(gameEntry),
      ...past.items.map(recordEntry),
    ],
    hasMore: lists.some((each) => each.hasMore),
  };
}

/** @param {Api.Game} game */
const invitationEntry = (game) =>
  offerEntry(game.id, t("challenge.from", { name: hostName(game) }), game);

/**
 * Return an urgent entry for a challenge or a rematch that awaits the viewer's answer.
 * @type {(id: string, title: string, offered: Api.Game, seat?: number | null) => Entry}
 */
function offerEntry(id, title, offered, seat) {
  const texts = { title, detail: describeGameOptions(words, offered), label: t("own.answer") };
  const row = { ...texts, key: id, href: links.game(id, seat), urgent: true };
  return { row, time: Date.parse(offered.created_at) };
}

/** @type {(record: Api.Record) => Entry} */
function recordEntry(record) {
  const { id, seats, finished_at } = record;
  return {
    row: { ...recordRow(record), key: id },
    time: Date.parse(finished_at),
    isOver: true,
    isSolo: seats.filter(({ bot }) => !bot).length === 1,
  };
}

/** @type {(game: Api.Game) => Entry} */
function gameEntry(game) {
  const { id, you, seats, result, created_at } = game;
  const others = seats.filter(({ seat }) => seat !== you);
  const isShared = playableSeats(game).length > 1;
  const isOut = !isShared && seats.some(({ seat, out }) => seat === you && out);
  const urgent = game.legal_moves.length > 0;
  const against = others.length
    ? t("own.against", { names: listNames(others, seats) })
    : t("own.a_game");
  const state = isShared
    ? joinFacts(describeSharedGame(game), t("own.shared"))
    : joinFacts(describeGameState(game, isOut), describeGuestName(game));
  const row = {
    key: id,
    title: isShared ? listNames(seats) : against,
    detail: joinFacts(state, formatDateAndTime(created_at)),
    label: t(result ? "replay.button" : urgent ? "own.play" : isOut ? "watch" : "open"),
    href: result ? links.replay(id) : links.game(id, you),
    urgent,
  };
  const isOver = Boolean(result) || isOut;
  return { row, time: Date.parse(created_at), isOver, isSolo: isSolo(game) };
}

/**
 * Return "as NAME" for a guest's seat, or a false value if the name would tell nothing.
 *
 * A guest's seat belongs to the browser, so it may be someone else's.
 * @param {Api.Game} game
 */
function describeGuestName({ seats, you }) {
  const ownSeat = seats.find(({ seat }) => seat === you);
  const isWorthShowing =
    ownSeat && !ownSeat.player && (ownSeat.name !== "Guest" || signedInPlayer());
  return isWorthShowing && t("own.as", { name: listNames([ownSeat], seats) });
}

/**
 * Return a few words on how a game stands, without "you", since several people share the device.
 * @param {Api.Game} game
 */
function describeSharedGame(game) {
  const winners = game.seats.filter(({ seat }) => game.result?.winners.includes(seat));
  if (!winners.length) return describeGameState({ ...game, you: null }, false);
  return t("own.won_by", { names: listNames(winners, game.seats) });
}

/**
 * Return a few words on how a game stands for the viewer, such as "You won" or "Your turn".
 * @type {(game: Api.Game, isOut: boolean) => string}
 */
function describeGameState(
  { you, seats, turn, result, options, invited, rated, rematch_of },
  isOut,
) {
  if (result?.reason === "abandoned") return t("outcome.aborted");
  if (result?.winners.includes(you ?? -1)) return t("own.won");
  if (result) return t(result.winners.length || isOut ? "own.lost" : "outcome.draw");
  if (isOut) return t("own.out");
  if (invited.length) {
    return t("own.challenge", { names: formatList(invited.map((name) => inlineHandle(name))) });
  }
  if (turn === null && rated) return t("own.seeking");
  if (turn === null && rematch_of) return t("waiting.for_rematch");
  if (turn === null) return t("waiting.players", { taken: seats.length, players: options.players });
  return turn === you
    ? t("game.your_turn")
    : t("game.turn_of", { name: listNames([seats[turn]], seats) });
}
