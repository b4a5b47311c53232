/**
 * @file This module lists the viewer's games: those of this browser's guest seats, and those of the
 * player who is signed in.
 */

import { isProblem } from "../../sdk/src/live/connection.js";
import { panel } from "../../sdk/src/ui/parts.js";
import { describeGameOptions } from "../../sdk/src/words/options.js";
import { joinFacts } from "../../sdk/src/words/words.js";
import { api } from "../api.js";
import { fetchFirstItems } from "../live/pages.js";
import { fetchDisplayNames } from "../players/display-names.js";
import { recordRow } from "../players/records.js";
import { signedInPlayer } from "../saved/account.js";
import { forgetSeat, playableSeats, savedSeats, saveSeat } from "../saved/seats.js";
import { links } from "../ui/links.js";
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
 * @property {number | null} [seat]
 * @property {boolean} [isOver]
 * @property {boolean} [isSolo] True if no one is in the game but bots and whoever is at this
 *   device.
 *
 * @typedef {{entries: Entry[], hasMore: boolean}} EntryPage
 * @typedef {(id: string, mayHaveChanged: (cached: Api.Game) => boolean, token?: string) =>
 *   Promise<Api.Game>} GameReader
 */

/**
 * The latest finished games are checked for a rematch at each refresh, and the others once a visit.
 */
const MAX_GAMES_WATCHED_FOR_REMATCH = 3;

/**
 * Return the panel of the viewer's games, which keeps itself fresh, and a promise of its first
 * load.
 * @param {AbortSignal} signal
 */
export function ownGamesPanel(signal) {
  const readGame = cachingGameReader(signal);

  /** @param {number} count */
  async function load(count) {
    const found = await Promise.all([
      loadPlayerEntries(count, signal),
      loadGuestEntries(count, readGame),
    ]);
    const entries = mostUrgentPerGame(found.flatMap((each) => each.entries));
    const offers = entries
      .filter(({ isOver, isSolo, row }) => isOver && !isSolo && row.href)
      .map((entry, index) =>
        loadRematchOffer(entry, index < MAX_GAMES_WATCHED_FOR_REMATCH, readGame).catch(() => []),
      );
    const all = mostUrgentPerGame([...entries, ...(await Promise.all(offers)).flat()]);
    return {
      rows: all.slice(0, count).map((entry) => entry.row),
      hasMore: all.length > count || found.some((each) => each.hasMore),
    };
  }

  const gameList = new SteadyList({ load, empty: t("own.empty") });
  gameList.keepFresh(signal);
  return { element: panel(t("own.title"), gameList.element), loaded: gameList.update() };
}

/**
 * Return a function that reads a game, and reuses its last answer unless `mayHaveChanged` is true.
 *
 * The cache spares the service, and also answers while the service fails.
 * @type {(signal: AbortSignal) => GameReader}
 */
function cachingGameReader(signal) {
  /** @type {Map<string, Api.Game>} */
  const cache = new Map();
  return async (id, mayHaveChanged, token) => {
    const cached = cache.get(token ?? id);
    if (cached && !mayHaveChanged(cached)) return cached;
    const read = api(token).games.get(id, { signal, retries: 0 });
    const game = await read.catch((error) => {
      if (cached && !error.isFinal) return cached;
      throw error;
    });
    cache.set(token ?? id, game);
    return game;
  };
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
 * @type {(count: number, readGame: GameReader) => Promise<EntryPage>}
 */
async function loadGuestEntries(count, readGame) {
  const seats = savedSeats();
  const finishedIds = [...new Set(seats.filter(({ over }) => over).map(({ game }) => game))];
  const entryLists = seats
    .filter(({ game }) => finishedIds.indexOf(game) < count)
    .map((saved, index) => loadGuestEntry(saved, index < count, readGame));
  return { entries: (await Promise.all(entryLists)).flat(), hasMore: finishedIds.length > count };
}

/**
 * Return a list with the saved seat's entry, or forget the seat and return an empty list if it is
 * gone.
 *
 * A game that cannot be read gets a placeholder, so that it does not hold up the others.
 * @type {(saved: SavedSeat, isRecent: boolean, readGame: GameReader) => Promise<Entry[]>}
 */
async function loadGuestEntry(saved, isRecent, readGame) {
  const { game: id, token } = saved;
  try {
    const game = await readGame(
      id,
      (cached) => !cached.result && (isRecent || !isSolo(cached)),
      token,
    );
    const endedBeforeStart = game.result && game.round === null;
    if (endedBeforeStart) {
      forgetSeat(token);
      return [];
    }
    saveSeat({ ...saved, seat: game.you, over: Boolean(game.result) });
    return [gameEntry(game)];
  } catch (error) {
    if (isProblem(error, "not_found", "unauthorized")) {
      forgetSeat(token);
      return [];
    }
    const texts = { title: t("own.a_game"), detail: t("own.unread"), label: t("open") };
    return [{ row: { ...texts, key: id, href: links.game(id, saved.seat) }, time: saved.at }];
  }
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

/**
 * Return a list with an entry for the rematch that awaits this seat's answer, or an empty list.
 * @type {(entry: Entry, isWatched: boolean, readGame: GameReader) => Promise<Entry[]>}
 */
async function loadRematchOffer({ row: { key: id }, seat }, isWatched, readGame) {
  const { rematch, seats } = await readGame(id, (cached) => isWatched && !cached.tournament);
  const offered = rematch && (await readGame(rematch, (cached) => cached.status === "waiting"));
  if (!offered || offered.status !== "waiting") return [];
  const taken = offered.seats.map((each) => each.seat);
  if (taken.includes(seat ?? -1)) return [];
  const askers = seats.filter((each) => !each.bot && taken.includes(each.seat));
  const title = t("own.rematch", { names: listNames(askers, seats), count: askers.length });
  return [offerEntry(id, title, offered, seat)];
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
  const { id, seat, seats, finished_at } = record;
  return {
    row: { ...recordRow(record), key: id },
    time: Date.parse(finished_at),
    seat,
    isOver: true,
    isSolo: seats.filter(({ bot }) => !bot).length === 1,
  };
}

/**
 * Return true if every seat of the game belongs to a bot or to someone at this device.
 * @param {Api.Game} game
 */
const isSolo = (game) =>
  game.options.players === playableSeats(game).length + game.seats.filter(({ bot }) => bot).length;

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
  return { row, time: Date.parse(created_at), seat: you, isOver, isSolo: isSolo(game) };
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
