/**
 * @file This module tells a game in sentences: its moves, the ends of its rounds, and its result.
 */

import { nextSeat } from "../table/state.js";
import { colorName, inlineName, listTiles, nameInSentence, parseTile, seatName } from "./names.js";
import { isOpenEnded } from "./options.js";
import { joinSentences } from "./words.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { RoundEnd, TableState } from "../table/state.js"
 * @import { Key, Values, Words } from "./words.js"
 */

/**
 * Return the name of whoever has this seat, fit to go into a sentence, or "" if it is empty.
 * @type {(table: TableState, seat: number) => string}
 */
export function nameOfSeat(table, seat) {
  const seatState = table.seats[seat];
  return seatState ? inlineName(seatName(table.words, seatState, table.seats)) : "";
}

/**
 * Return the text with this key for a seat, in the second person if the seat is the viewer's.
 * @type {(table: TableState, seat: number, key: Key, values?: Values) => string}
 */
export function sentenceAboutSeat(table, seat, key, values = {}) {
  const all = { name: nameOfSeat(table, seat), ...values };
  return (
    (seat === table.seatCalledYou && table.words.textIfKnown(`${key}.you`, all)) ||
    table.words.t(key, all)
  );
}

/**
 * Return the sentence for an event that has just been applied, or undefined if it needs none.
 *
 * `laterEvents` are the events of the same move that have not been applied yet.
 * @type {(table: TableState, event: Api.Event, laterEvents: Api.Event[]) => string | undefined}
 */
export function describeEvent(table, event, laterEvents) {
  switch (event.type) {
    case "joined":
      return sentenceAboutSeat(table, event.seat, "story.joined");
    case "left":
      if (table.round === null)
        return table.words.t("story.left", { name: inlineName(table.lastLeaverName) });
      return sentenceAboutSeat(
        table,
        event.seat,
        event.reason === "timeout" ? "story.timeout" : "story.resigned",
      );
    case "declined":
      return table.words.t("story.declined", { name: nameInSentence(table.words, event.name) });
    case "round_started":
      return joinSentences(
        table.words.t(table.options.rounds === 1 ? "story.game" : "story.round", {
          round: event.round,
        }),
        describeOpener(table, laterEvents),
      );
    case "placed":
      return describeDrop(table, event, laterEvents);
    case "swapped":
      return sentenceAboutSeat(table, event.seat, "story.swapped", {
        columns: table.words.formatList(event.columns),
      });
    case "exchanged":
      return describeExchange(table, event, laterEvents);
    case "taken":
      if (!event.tiles || table.isShared) {
        return sentenceAboutSeat(table, event.seat, "story.taken_unseen", { count: event.count });
      }
      return sentenceAboutSeat(table, event.seat, "story.taken", {
        tiles: listTiles(table.words, ...event.tiles),
      });
    case "round_ended":
      return table.lastRound ? describeRoundEnd(table, table.lastRound) : undefined;
    case "rematch_declined":
      return sentenceAboutSeat(table, event.seat, "story.rematch_declined");
  }
}

/**
 * Return a sentence on who starts the round and why, if that is known.
 * @type {(table: TableState, laterEvents: Api.Event[]) => string | undefined}
 */
function describeOpener(table, laterEvents) {
  const seat = laterEvents.find((event) => event.type === "turn_started")?.seat;
  const { tournament, opener_chosen_by: chosenBy } = table.game;
  if (seat === undefined || !chosenBy) return;
  const key = /** @type {Key} */ (
    `opener.${table.round !== 1 || tournament ? "in_turn" : chosenBy}`
  );
  return sentenceAboutSeat(table, seat, key);
}

/**
 * Return the sentences for a placed tile, with any tile that it pushed out or could not take.
 * @type {(table: TableState, event: Api.Event & {type: "placed"}, laterEvents: Api.Event[]) =>
 *   string}
 */
function describeDrop(table, { seat, tile, column, pushed_out }, laterEvents) {
  const victim = nextSeat(table, seat);
  const isSpared =
    tile.action === "minus_two" &&
    table.seats[victim]?.hand.length === 1 &&
    !laterEvents.some(({ type }) => type === "round_ended");
  return joinSentences(
    sentenceAboutSeat(table, seat, "story.placed", { tile: listTiles(table.words, tile), column }),
    pushed_out && table.words.t("story.pushed", { tile: listTiles(table.words, pushed_out) }),
    isSpared && sentenceAboutSeat(table, victim, "story.spared"),
  );
}

/**
 * Return the sentences for an exchange, naming the tiles only if the viewer may see them.
 * @type {(table: TableState, event: Api.Event & {type: "exchanged"}, laterEvents: Api.Event[]) =>
 *   string}
 */
function describeExchange(table, { seat, tiles }, laterEvents) {
  const drawn = laterEvents.find((each) => each.type === "drew")?.tiles;
  if (!tiles || !drawn) return sentenceAboutSeat(table, seat, "story.exchanged_unseen");
  const endsTurn = laterEvents.some(
    ({ type }) => type === "turn_started" || type === "round_ended",
  );
  // On a shared device, the next player reads this too.
  const key = table.isShared ? "story.exchanged_unseen" : "story.exchanged";
  return joinSentences(
    sentenceAboutSeat(table, seat, key, {
      tile: listTiles(table.words, ...tiles),
      drawn: listTiles(table.words, ...drawn),
    }),
    table.words.t(endsTurn ? "story.still_stuck" : "story.now_fits"),
  );
}

/**
 * Return a sentence on who won a round and with what line, or on why it was drawn.
 * @type {(table: TableState, end: RoundEnd) => string}
 */
export function describeRoundEnd(table, { round, winner, points, line, board, reason }) {
  if (winner === null || !line)
    return table.words.textIfKnown(`round.drawn.${reason}`) ?? table.words.t("round.drawn");
  const [first, second] = line.cells;
  const tile = board[first.column][first.row];
  const slant = first.column === second.column ? "line.up" : "line.diagonal";
  const four = table.words.t(line.match === "color" ? "line.color" : "line.number", {
    color: table.words.textIfKnown(`tiles.${tile.color}`) ?? colorName(table.words, tile),
    number: tile.number,
    direction: table.words.t(first.row === second.row ? "line.across" : slant),
  });
  if (table.options.rounds === 1) return sentenceAboutSeat(table, winner, "round.only", { four });
  return sentenceAboutSeat(table, winner, "round.won", { round, four, points });
}

/**
 * Return the points and the rounds that were left to play after that round, or "" if it was the
 * last.
 * @type {(table: TableState, end: RoundEnd) => string}
 */
export function describeWhatIsLeft(table, { round, scores }) {
  const { rounds, target_score: target } = table.options;
  const best = Math.max(...scores.map(({ score }) => score));
  if (round >= rounds || (target !== null && best >= target)) return "";
  return joinSentences(
    target !== null && describeDistanceToTarget(table, scores, target),
    !isOpenEnded(table.options) && table.words.t("round.left", { count: rounds - round }),
  );
}

/**
 * Return a sentence on how many more points the leaders need to reach the target score.
 * @type {(table: TableState, scores: RoundEnd["scores"], target: number) => string}
 */
function describeDistanceToTarget(table, scores, target) {
  const best = Math.max(...scores.map(({ score }) => score));
  const leaders = scores.filter(({ score }) => score === best).map(({ seat }) => seat);
  const values = { target, count: target - best, leaders: leaders.length };
  if (!best) return table.words.t("round.target.all", values);
  if (leaders.length === 1 && leaders[0] === table.seatCalledYou) {
    return table.words.t("round.target.you", values);
  }
  return table.words.t("round.target", {
    ...values,
    names: table.words.formatList(leaders.map((seat) => nameOfSeat(table, seat))),
  });
}

/** @param {TableState} table */
function describeWhyAbandoned(table) {
  const { round, declinerName, game } = table;
  if (round !== null) return table.words.t("result.stopped");
  if (declinerName)
    return table.words.t("result.declined", { name: nameInSentence(table.words, declinerName) });
  return table.words.t(game.rematch_of ? "result.no_rematch" : "result.never_began");
}

/**
 * Return a sentence on how the game ended, or "" if it has not.
 * @param {TableState} table
 */
export function describeResult(table) {
  if (!table.result) return "";
  const { winners, reason } = table.result;
  if (reason === "abandoned") return describeWhyAbandoned(table);
  if (!winners.length)
    return table.words.t(table.options.rounds === 1 ? "result.draw" : "result.all_drawn");
  const names = table.words.formatList(winners.map((seat) => nameOfSeat(table, seat)));
  const who =
    winners.length > 1
      ? table.words.t("result.shared", { names })
      : sentenceAboutSeat(table, winners[0], "result.win");
  if (reason !== "forfeit" || table.lastSeatOut === null) {
    return table.words.textIfKnown(`result.${reason}`, { who }) ?? who;
  }
  const isTimeout = table.seats[table.lastSeatOut]?.out === "timeout";
  return sentenceAboutSeat(
    table,
    table.lastSeatOut,
    isTimeout ? "result.timeout" : "result.resigned",
    { who },
  );
}

/**
 * Return the words for a turn that analysis or a review suggests, such as "drop red 3 in column 2".
 *
 * A turn that is only an owed swap has no tile.
 * @param {Words} words
 * @param {Api.Turn} turn
 */
export function describeTurn(words, { tile, column, swap }) {
  const dropText =
    tile && words.t("turn.drop", { tile: listTiles(words, parseTile(tile)), column });
  const swapText = swap && words.t("turn.swap", { columns: words.formatList(swap) });
  return dropText && swapText
    ? words.t("turn.both", { drop: dropText, swap: swapText })
    : dropText || swapText || "";
}
