// Your games: those of this browser's guest seats, and those of the player who is signed in.

import { get, isProblem } from "../api.js";
import { firstOf } from "../live/pages.js";
import { recordRow } from "../players/records.js";
import { me } from "../saved/account.js";
import { dropSeat, playableSeats, savedSeats, saveSeat } from "../saved/seats.js";
import { links } from "../ui/links.js";
import { panel } from "../ui/parts.js";
import { SteadyList } from "../ui/steady-list.js";
import { isolated, namesOf } from "../words/names.js";
import { gameTerms } from "../words/terms.js";
import { dateAndTime, facts, list, t } from "../words/words.js";

/**
 * @import { SavedSeat } from "../saved/seats.js"
 * @import { Row } from "../ui/steady-list.js"
 *
 * @typedef {object} Entry A seat, or a call to one.
 * @property {Row} row Its key is the game's id.
 * @property {number} time
 * @property {number | null} [seat]
 * @property {boolean} [isOver]
 * @property {boolean} [isSolo] No one is in it but bots and whoever is at this device.
 *
 * @typedef {{entries: Entry[], hasMore: boolean}} Found
 * @typedef {(id: string, mayHaveChanged: (last: Api.Game) => boolean, token?: string) =>
 *   Promise<Api.Game>} Look
 */

const WATCHED_FOR_OFFERS = 3; // of the last games; the others are asked once a visit

/** @param {AbortSignal} signal */
export function ownGames(signal) {
  const look = looker(signal);

  /** @param {number} count */
  async function load(count) {
    const found = await Promise.all([playerGames(count, signal), guestGames(count, look)]);
    const entries = oneForEachGame(found.flatMap((each) => each.entries));
    const offers = entries
      .filter(({ isOver, isSolo, row }) => isOver && !isSolo && row.href)
      .map((entry, place) => offerAfter(entry, place < WATCHED_FOR_OFFERS, look).catch(() => []));
    const all = oneForEachGame([...entries, ...(await Promise.all(offers)).flat()]);
    return {
      rows: all.slice(0, count).map((entry) => entry.row),
      hasMore: all.length > count || found.some((each) => each.hasMore),
    };
  }

  const shown = new SteadyList({ load, empty: t("own.empty") });
  shown.keepFresh(signal);
  return { element: panel(t("own.title"), shown.element), loaded: shown.update() };
}

/**
 * Remembers each answer, to spare the service and to have it while the service fails.
 * @type {(signal: AbortSignal) => Look}
 */
function looker(signal) {
  /** @type {Map<string, Api.Game>} */
  const known = new Map();
  return async (id, mayHaveChanged, token) => {
    const last = known.get(token ?? id);
    if (last && !mayHaveChanged(last)) return last;
    const request = { path: { id }, token, signal, once: true };
    const game = await get("/v1/games/{id}", request).catch((error) => {
      if (last && !error.isFinal) return last;
      throw error;
    });
    known.set(token ?? id, game);
    return game;
  };
}

/**
 * The most pressing first: a person who waits, then a bot that does.
 * @param {Entry[]} entries
 */
function oneForEachGame(entries) {
  /** @param {Entry} entry */
  const need = ({ row, isOver, isSolo }) => (row.urgent ? (isSolo ? 1 : 0) : isOver ? 3 : 2);
  return entries
    .toSorted((one, other) => need(one) - need(other) || other.time - one.time)
    .filter(({ row }, place, all) => all.findIndex((each) => each.row.key === row.key) === place);
}

/**
 * Any game that is not known to be over may be waiting, so all of those are read.
 * @type {(count: number, look: Look) => Promise<Found>}
 */
async function guestGames(count, look) {
  const seats = savedSeats();
  const ended = [...new Set(seats.filter(({ over }) => over).map(({ game }) => game))];
  const asked = seats
    .filter(({ game }) => ended.indexOf(game) < count)
    .map((saved, place) => guestEntry(saved, place < count, look));
  return { entries: (await Promise.all(asked)).flat(), hasMore: ended.length > count };
}

/**
 * None if the seat is no more. One game that cannot be read must not hold up the others.
 * @type {(saved: SavedSeat, isRecent: boolean, look: Look) => Promise<Entry[]>}
 */
async function guestEntry(saved, isRecent, look) {
  const { game: id, token } = saved;
  try {
    const game = await look(id, (last) => !last.result && (isRecent || !isSolo(last)), token);
    if (!game.result || game.round !== null) {
      saveSeat({ ...saved, seat: game.you, over: Boolean(game.result) });
      return [entryOf(game)];
    }
  } catch (error) {
    if (!isProblem(error, "not_found", "unauthorized")) {
      const words = { title: t("own.a_game"), detail: t("own.unread"), label: t("open") };
      return [{ row: { ...words, key: id, href: links.game(id, saved.seat) }, time: saved.at }];
    }
  }
  dropSeat(token);
  return [];
}

/** @type {(count: number, signal: AbortSignal) => Promise<Found>} */
async function playerGames(count, signal) {
  const player = me();
  if (!player) return { entries: [], hasMore: false };
  const { name, token } = player;
  /** @param {boolean} my_turn */
  const unfinished = (my_turn) =>
    firstOf(count, (page) => get("/v1/me/games", { query: { my_turn, ...page }, token, signal }));
  const lists = await Promise.all([
    firstOf(count, (query) => get("/v1/me/invitations", { query, token, signal })),
    unfinished(true),
    unfinished(false),
    firstOf(count, (query) =>
      get("/v1/players/{name}/games", { path: { name }, query, token, signal }),
    ),
  ]);
  const [invited, owed, others, past] = lists;
  return {
    entries: [
      ...invited.items.map(invitationEntry),
      ...[...owed.items, ...others.items].map(entryOf),
      ...past.items.map(recordEntry),
    ],
    hasMore: lists.some((each) => each.hasMore),
  };
}

/**
 * The offer of a rematch, if one waits for an answer from that seat.
 * @type {(entry: Entry, isWatched: boolean, look: Look) => Promise<Entry[]>}
 */
async function offerAfter({ row: { key: id }, seat }, isWatched, look) {
  const { rematch, seats } = await look(id, (last) => isWatched && !last.tournament);
  const offered = rematch && (await look(rematch, (last) => last.status === "waiting"));
  if (!offered || offered.status !== "waiting") return [];
  const taken = offered.seats.map((each) => each.seat);
  if (taken.includes(seat ?? -1)) return [];
  const askers = seats.filter((each) => !each.bot && taken.includes(each.seat));
  const title = t("own.rematch", { names: namesOf(askers, seats), count: askers.length });
  return [callEntry(id, title, offered, seat)];
}

/** @param {Api.Game} game */
const invitationEntry = (game) =>
  callEntry(game.id, t("challenge.from", { name: isolated(game.seats[0].name) }), game);

/** @type {(id: string, title: string, offered: Api.Game, seat?: number | null) => Entry} */
function callEntry(id, title, offered, seat) {
  const words = { title, detail: gameTerms(offered), label: t("own.answer") };
  const row = { ...words, key: id, href: links.game(id, seat), urgent: true };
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

/** @param {Api.Game} game */
const isSolo = (game) =>
  game.options.players === playableSeats(game).length + game.seats.filter(({ bot }) => bot).length;

/** @type {(game: Api.Game) => Entry} */
function entryOf(game) {
  const { id, you, seats, result, created_at } = game;
  const others = seats.filter(({ seat }) => seat !== you);
  const isShared = playableSeats(game).length > 1;
  const isOut = !isShared && seats.some(({ seat, out }) => seat === you && out);
  const urgent = game.legal_moves.length > 0;
  const against = others.length
    ? t("own.against", { names: namesOf(others, seats) })
    : t("own.a_game");
  const state = isShared
    ? facts(sharedState(game), t("own.shared"))
    : facts(stateOf(game, isOut), guestName(game));
  const row = {
    key: id,
    title: isShared ? namesOf(seats) : against,
    detail: facts(state, dateAndTime(created_at)),
    label: t(result ? "replay.button" : urgent ? "own.play" : isOut ? "watch" : "open"),
    href: result ? links.replay(id) : links.game(id, you),
    urgent,
  };
  const isOver = Boolean(result) || isOut;
  return { row, time: Date.parse(created_at), seat: you, isOver, isSolo: isSolo(game) };
}

/**
 * A guest's seat belongs to the browser, so it may be someone else's.
 * @param {Api.Game} game
 */
function guestName({ seats, you }) {
  const own = seats.find(({ seat }) => seat === you);
  const isTelling = own && !own.player && (own.name !== "Guest" || me());
  return isTelling && t("own.as", { name: namesOf([own], seats) });
}

/**
 * On a shared device, no one is "you".
 * @param {Api.Game} game
 */
function sharedState(game) {
  const winners = game.seats.filter(({ seat }) => game.result?.winners.includes(seat));
  if (!winners.length) return stateOf({ ...game, you: null }, false);
  return t("own.won_by", { names: namesOf(winners, game.seats) });
}

/** @type {(game: Api.Game, isOut: boolean) => string} */
function stateOf({ you, seats, turn, result, options, invited, rated, rematch_of }, isOut) {
  if (result?.reason === "abandoned") return t("outcome.aborted");
  if (result?.winners.includes(you ?? -1)) return t("own.won");
  if (result) return t(result.winners.length || isOut ? "own.lost" : "outcome.draw");
  if (isOut) return t("own.out");
  if (invited.length) return t("own.challenge", { names: list(invited.map(isolated)) });
  if (turn === null && rated) return t("own.seeking");
  if (turn === null && rematch_of) return t("waiting.for_rematch");
  if (turn === null) return t("waiting.players", { taken: seats.length, players: options.players });
  return turn === you
    ? t("game.your_turn")
    : t("game.turn_of", { name: namesOf([seats[turn]], seats) });
}
