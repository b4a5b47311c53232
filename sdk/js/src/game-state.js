/**
 * @file This module rebuilds a game from its events alone.
 *
 * It knows no rule of the game: tiles go where the events say.
 */

/** @import * as Api from "../types/models.js" */

/**
 * @typedef {object} SeatState A SeatState is one seat as the events so far have left it.
 * @property {string} name
 * @property {(Api.Tile | null)[]} hand A tile that the viewer may not see is null.
 * @property {number} score
 * @property {string | null} out Why the player is out, or null if they are still in.
 */

/**
 * A GameState is the board, the seats and the turn, as they stand after the events applied so far.
 *
 * Use it to draw each step between two Updates. Start it from the game's first event.
 */
export class GameState {
  /** The version of the last event applied. One version can have several events. */
  version = 0;
  /**
   * The seven columns, each from the bottom up.
   * @type {Api.Tile[][]}
   */
  board = Array.from({ length: 7 }, () => []);
  /**
   * The seats by their numbers. A free seat is null, or is past the end of the list.
   * @type {(SeatState | null)[]}
   */
  seats = [];
  /** @type {number | null} */
  round = null;
  /** @type {number | null} */
  turn = null;
  /** @type {string | null} */
  deadline = null;
  /**
   * The winning line, from the end of a round until the next one starts.
   * @type {Api.Line | null}
   */
  line = null;
  /** @type {Api.Result | null} */
  result = null;

  /**
   * Change the state by one event. An event of an unknown type changes only `version`.
   * @param {Api.Event} event
   */
  apply(event) {
    const seat = "seat" in event ? this.seats[event.seat] : null;
    this.version = event.version;
    switch (event.type) {
      case "joined":
        while (this.seats.length < event.seat) this.seats.push(null);
        this.seats[event.seat] = { name: event.name, hand: [], score: 0, out: null };
        break;
      case "left":
        if (this.round === null) this.seats[event.seat] = null;
        else if (seat) [seat.hand, seat.out] = [[], event.reason];
        break;
      case "round_started":
        this.board = event.board.map((column) => [...column]);
        this.round = event.round;
        this.line = null;
        for (const each of this.seats) each?.hand.splice(0);
        break;
      case "turn_started":
        this.turn = event.seat;
        this.deadline = event.deadline;
        break;
      case "placed":
        if (event.pushed_out) this.board[event.column].shift();
        this.board[event.column].push(event.tile);
        removeFromHand(seat, [event.tile]);
        break;
      case "swapped": {
        const [left, right] = event.columns;
        [this.board[left], this.board[right]] = [this.board[right], this.board[left]];
        break;
      }
      case "drew":
        seat?.hand.push(...(event.tiles ?? Array(event.count).fill(null)));
        break;
      case "exchanged":
      case "taken":
        removeFromHand(seat, event.tiles ?? Array(event.count).fill(null));
        break;
      case "counted":
        if (seat) seat.hand = [...event.tiles];
        break;
      case "round_ended": {
        const winner = event.winner === null ? null : this.seats[event.winner];
        if (winner) winner.score += event.points;
        this.line = event.line;
        this.turn = this.deadline = null;
        break;
      }
      case "finished":
        this.turn = this.deadline = null;
        this.result = event.result;
        break;
    }
  }
}

/**
 * Remove these tiles from a seat's hand. For a tile that is hidden, the first of the hand goes.
 * @type {(seat: SeatState | null, tiles: (Api.Tile | null)[]) => void}
 */
function removeFromHand(seat, tiles) {
  for (const tile of tiles) {
    const index = seat?.hand.findIndex((held) => held && held.code === tile?.code) ?? -1;
    seat?.hand.splice(Math.max(0, index), 1);
  }
}
