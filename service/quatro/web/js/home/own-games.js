// Your games: those of this browser's guest seats, and those of the player who is signed in.

import { get, isProblem } from "../api.js";
import { firstOf } from "../live/pages.js";
import { recordRow } from "../players/records.js";
import { me } from "../saved/account.js";
import { dropSeat, savedSeats, saveSeat } from "../saved/seats.js";
import { links } from "../ui/links.js";
import { panel } from "../ui/parts.js";
import { SteadyList } from "../ui/steady-list.js";
import { isolated, namesOf } from "../words/names.js";
import { gameTerms } from "../words/terms.js";
import { dateAndTime, facts, list, t } from "../words/words.js";

/**
 * @import { SavedSeat } from "../saved/seats.js"
 * @import { Row } from "../ui/steady-list.js"
 * @typedef {{row: Row, isOver: boolean, time: number}} Entry
 * @typedef {{entries: Entry[], hasMore: boolean}} Found
 */

/** @param {AbortSignal} signal */
export function ownGames(signal) {
  /** @type {Map<string, Entry>} By token. A game that is over is asked for only once. */
  const known = new Map();

  /** @param {number} count */
  async function load(count) {
    const found = await Promise.all([guestGames(count, known, signal), playerGames(count, signal)]);
    const entries = found.flatMap((each) => each.entries).sort(byNeed);
    return {
      rows: entries.slice(0, count).map((entry) => entry.row),
      hasMore: entries.length > count || found.some((each) => each.hasMore),
    };
  }

  const shown = new SteadyList({ load, empty: t("own.empty") });
  shown.keepFresh(signal);
  return { element: panel(t("own.title"), shown.element), loaded: shown.update() };
}

/** @type {(one: Entry, other: Entry) => number} */
function byNeed(one, other) {
  /** @param {Entry} entry */
  const need = ({ row, isOver }) => (row.urgent ? 0 : isOver ? 2 : 1);
  return need(one) - need(other) || other.time - one.time;
}

/** @type {(count: number, known: Map<string, Entry>, signal: AbortSignal) => Promise<Found>} */
async function guestGames(count, known, signal) {
  const seats = savedSeats().sort(
    (one, other) => Number(Boolean(one.over)) - Number(Boolean(other.over)),
  );
  const asked = seats.slice(0, count).map(async (saved) => {
    const last = known.get(saved.token);
    const entry = last && saved.over ? last : await lookAt(saved, last, signal);
    if (entry) known.set(saved.token, entry);
    return entry ?? [];
  });
  return { entries: (await Promise.all(asked)).flat(), hasMore: seats.length > count };
}

/**
 * Null if the seat is no more. One game that cannot be read must not hold up the others.
 * @type {(saved: SavedSeat, last: Entry | undefined, signal: AbortSignal) => Promise<Entry | null>}
 */
async function lookAt(saved, last, signal) {
  const { game: id, token } = saved;
  try {
    const game = await get("/v1/games/{id}", { path: { id }, token, signal, once: true });
    if (game.result && game.round === null) {
      dropSeat(token);
      return null;
    }
    saveSeat({ ...saved, seat: game.you, over: Boolean(game.result) });
    return entryOf(game);
  } catch (error) {
    signal.throwIfAborted();
    if (isProblem(error, "not_found", "unauthorized")) {
      dropSeat(token);
      return null;
    }
    const row = {
      key: `${id}:${saved.seat}`,
      title: t("own.a_game"),
      detail: t("own.unread"),
      label: t("open"),
    };
    return (
      last ?? { row: { ...row, href: links.game(id, saved.seat) }, isOver: false, time: saved.at }
    );
  }
}

/** @type {(count: number, signal: AbortSignal) => Promise<Found>} */
async function playerGames(count, signal) {
  const player = me();
  if (!player) return { entries: [], hasMore: false };
  const { name, token } = player;
  const [invited, playing, past] = await Promise.all([
    firstOf(count, (query) => get("/v1/me/invitations", { query, token, signal })),
    firstOf(count, (query) => get("/v1/me/games", { query, token, signal })),
    firstOf(count, (query) =>
      get("/v1/players/{name}/games", { path: { name }, query, token, signal }),
    ),
  ]);
  const finished = past.items.map((record) => ({
    row: recordRow(record),
    isOver: true,
    time: Date.parse(record.finished_at),
  }));
  return {
    entries: [...invited.items.map(invitationEntry), ...playing.items.map(entryOf), ...finished],
    hasMore: invited.hasMore || playing.hasMore || past.hasMore,
  };
}

/** @type {(game: Api.Game) => Entry} */
function invitationEntry(game) {
  const row = {
    key: `${game.id}:invited`,
    title: t("challenge.from", { name: isolated(game.seats[0].name) }),
    detail: gameTerms(game),
    label: t("own.answer"),
    href: links.game(game.id),
    urgent: true,
  };
  return { row, isOver: false, time: Date.parse(game.created_at) };
}

/** @type {(game: Api.Game) => Entry} */
function entryOf(game) {
  const { id, you, seats, result, created_at } = game;
  const others = seats.filter(({ seat }) => seat !== you);
  const isOut = seats.some(({ seat, out }) => seat === you && out);
  const urgent = game.legal_moves.length > 0;
  const row = {
    key: `${id}:${you}`,
    title: others.length ? t("own.against", { names: namesOf(others, seats) }) : t("own.a_game"),
    detail: facts(stateOf(game, isOut), guestName(game), dateAndTime(created_at)),
    label: t(result ? "replay.button" : urgent ? "own.play" : isOut ? "watch" : "open"),
    href: result ? links.replay(id) : links.game(id, you),
    urgent,
  };
  return { row, isOver: Boolean(result) || isOut, time: Date.parse(created_at) };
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
