/** @file This module adds to a GameState what is needed to draw it and to tell its story. */

import { GameState } from "../game-state.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Words } from "../words/words.js"
 */

/**
 * @typedef {import("../game-state.js").SeatState & {bot?: string | null, player?: string | null}}
 *   TableSeat
 *
 * @typedef {object} RoundEnd A RoundEnd says how a round ended.
 * @property {number} round
 * @property {number | null} winner
 * @property {number} points
 * @property {Api.Line | null} line
 * @property {Api.Tile[][]} board
 * @property {{seat: number, score: number}[]} scores The scores of those who were still in.
 * @property {{seat: number, hand: Api.Tile[]}[]} counted The hands that the winner scored.
 * @property {string} reason
 *
 * @typedef {Pick<Api.Game, "seats" | "options"> & Partial<Api.Game>} GameOrReplay This is what a
 *   Game and a Replay have in common.
 */

const GROUP_STARTING_TYPES = ["placed", "swapped", "exchanged", "left", "round_started"];

/** A TableState is a GameState that also remembers what has just happened, for one viewer. */
export class TableState extends GameState {
  /** @type {(TableSeat | null)[]} */
  seats = [];
  /**
   * The codes of the tiles dropped since the viewer's turn or, for a spectator, in the last turn.
   * @type {string[]}
   */
  latest = [];
  /**
   * The columns that were swapped in the same time as `latest` covers.
   * @type {number[]}
   */
  swapped = [];
  /** @type {number | null} */
  #lastMover = null;
  /** @type {RoundEnd | null} */
  lastRound = null;
  /**
   * The seat that last resigned or ran out of time.
   * @type {number | null}
   */
  lastSeatOut = null;
  /** The name of whoever last left before the start. */
  lastLeaverName = "";
  /** The name of the invited player who declined. */
  declinerName = "";
  /** True if several people play on this device, so that "you" would not say who is meant. */
  isShared = false;

  /**
   * @param {GameOrReplay} game
   * @param {Words} words The story is told in these.
   */
  constructor(game, words) {
    super();
    this.words = words;
    this.game = game;
  }

  /** The viewer's seat, or null for a spectator. */
  get you() {
    return this.game.you ?? null;
  }

  /** The viewer's seat for as long as they have turns to come, and otherwise null. */
  get activeOwnSeat() {
    return this.you === null || this.result || this.seats[this.you]?.out ? null : this.you;
  }

  /** The seat that sentences call "you", or null if there is none. */
  get seatCalledYou() {
    return this.isShared ? null : this.you;
  }

  /** True if the game is over, and the viewer or someone who shares their device has won it. */
  get isWonHere() {
    const winners = this.result?.winners ?? [];
    return winners.some((seat) => seat === this.you || (this.isShared && !this.seats[seat]?.bot));
  }

  get options() {
    return this.game.options;
  }

  /**
   * Change the state by one event, and note what the marks and the story need of it.
   * @param {Api.Event} event
   */
  apply(event) {
    if (event.type === "left" && this.round === null) {
      this.lastLeaverName = this.seats[event.seat]?.name ?? "";
    }
    super.apply(event);
    switch (event.type) {
      case "joined": {
        const { seat, name } = event;
        const known = this.game.seats.find((each) => each.seat === seat && each.name === name);
        Object.assign(this.seats[seat] ?? {}, { bot: known?.bot, player: known?.player });
        break;
      }
      case "left":
        if (this.round !== null) this.lastSeatOut = event.seat;
        break;
      case "declined":
        this.declinerName = event.name;
        break;
      case "round_started":
        this.#clearMarks();
        break;
      case "placed":
        this.#beginMove(event.seat);
        this.latest.push(event.tile.code);
        break;
      case "swapped":
        this.swapped.push(...event.columns);
        break;
      case "exchanged":
        this.#beginMove(event.seat);
        break;
      case "round_ended":
        this.#keepRoundEnd(event);
        break;
    }
  }

  /**
   * Record that a seat is moving, and clear the marks of earlier moves if the viewer has seen them.
   * @param {number} seat
   */
  #beginMove(seat) {
    const own = this.activeOwnSeat;
    // A spectator sees only the last turn marked. A player sees all the turns since their own.
    if (own === null || own === seat || own === this.#lastMover) this.#clearMarks();
    this.#lastMover = seat;
  }

  #clearMarks() {
    this.latest = [];
    this.swapped = [];
  }

  /**
   * Keep how the round ended in `lastRound`.
   * @param {Api.Event & {type: "round_ended"}} event
   */
  #keepRoundEnd({ winner, points, line, board, reason }) {
    const scores = this.seats.flatMap((each, seat) =>
      each && !each.out ? { seat, score: each.score } : [],
    );
    const isCounted = winner !== null && this.options.scoring === "tiles";
    const counted = this.seats.flatMap((each, seat) => {
      const hand = each?.hand.filter((tile) => tile !== null) ?? [];
      return isCounted && seat !== winner && hand.length ? { seat, hand } : [];
    });
    const round = this.round ?? 1;
    this.lastRound = { round, winner, points, line, board, scores, counted, reason };
  }
}

/**
 * Return the seat that plays after this one, skipping those that are out.
 * @type {(table: TableState, seat: number) => number}
 */
export function nextSeat({ seats }, seat) {
  const order = seats.map((_, step) => (seat + step + 1) % seats.length);
  return order.find((each) => !seats[each]?.out) ?? seat;
}

/**
 * Split events into the groups that are shown at once: a move or a departure with all that follows
 * from it, or the start of a round.
 *
 * An event of an unknown type stays in its group, where nothing reads it.
 * @param {Api.Event[]} events
 */
export function groupEvents(events) {
  /** @type {Api.Event[][]} */
  const groups = [];
  for (const event of events) {
    if (!groups.length || GROUP_STARTING_TYPES.includes(event.type)) groups.push([]);
    groups[groups.length - 1].push(event);
  }
  return groups;
}
