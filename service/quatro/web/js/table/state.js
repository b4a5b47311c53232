/**
 * @file This module rebuilds what is on the table from events alone.
 *
 * It knows no rule of the game: tiles go where the events say.
 */

/**
 * @typedef {object} SeatState A SeatState is one seat as the events so far have left it.
 * @property {string} name
 * @property {string | null} bot
 * @property {string | null} player
 * @property {(Api.Tile | null)[]} hand A tile that the viewer may not see is null.
 * @property {number} score
 * @property {string | null} out Why the player is out, or null if they are still in.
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

/**
 * A TableState is the board, the seats and the turn, as they stand after the events applied so far.
 */
export class TableState {
  /** @type {Api.Tile[][]} */
  board = Array.from({ length: 7 }, () => []);
  /** @type {(SeatState | null)[]} */
  seats = [];
  /** @type {number | null} */
  round = null;
  /** @type {number | null} */
  turn = null;
  /** @type {Api.Line | null} */
  line = null;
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
  /** @type {Api.Game["result"]} */
  result = null;

  /** @param {GameOrReplay} game */
  constructor(game) {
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

  get options() {
    return this.game.options;
  }

  /**
   * Change the state by one event. An event of an unknown type is ignored.
   * @param {Api.Event} event
   */
  apply(event) {
    const seatState = "seat" in event && event.seat != null ? this.seats[event.seat] : null;
    switch (event.type) {
      case "joined": {
        const { seat, name } = event;
        const known = this.game.seats.find((each) => each.seat === seat && each.name === name);
        const { bot = null, player = null } = known ?? {};
        this.seats[seat] = { name, bot, player, hand: [], score: 0, out: null };
        break;
      }
      case "left":
        if (!seatState) break;
        if (this.round === null) {
          this.lastLeaverName = seatState.name;
          this.seats[event.seat] = null;
        } else {
          seatState.hand = [];
          seatState.out = event.reason;
          this.lastSeatOut = event.seat;
        }
        break;
      case "declined":
        this.declinerName = event.name;
        break;
      case "round_started":
        this.board = structuredClone(event.board);
        this.round = event.round;
        this.line = null;
        this.#clearMarks();
        for (const each of this.seats) each?.hand.splice(0);
        break;
      case "turn_started":
        this.turn = event.seat;
        break;
      case "placed":
        if (event.pushed_out) this.board[event.column].shift();
        this.board[event.column].push(event.tile);
        this.#beginMove(event.seat);
        this.latest.push(event.tile.code);
        removeFromHand(seatState, [event.tile]);
        break;
      case "swapped": {
        const [left, right] = event.columns;
        [this.board[left], this.board[right]] = [this.board[right], this.board[left]];
        this.swapped.push(left, right);
        break;
      }
      case "drew":
        seatState?.hand.push(...(event.tiles ?? Array(event.count).fill(null)));
        break;
      case "exchanged":
      case "taken":
        if (event.type === "exchanged") this.#beginMove(event.seat);
        removeFromHand(seatState, event.tiles ?? Array(event.count).fill(null));
        break;
      case "counted":
        if (seatState) seatState.hand = [...event.tiles];
        break;
      case "round_ended":
        this.#endRound(event);
        break;
      case "finished":
        this.turn = null;
        this.result = event.result;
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
   * Add the winner's points, and keep how the round ended in `lastRound`.
   * @param {Api.Event & {type: "round_ended"}} event
   */
  #endRound({ winner, points, line, board, reason }) {
    const winnerState = winner === null ? null : this.seats[winner];
    if (winnerState) winnerState.score += points;
    const scores = this.seats.flatMap((each, seat) =>
      each && !each.out ? { seat, score: each.score } : [],
    );
    const isCounted = winnerState && this.options.scoring === "tiles";
    const counted = this.seats.flatMap((each, seat) => {
      const hand = each?.hand.filter((tile) => tile !== null) ?? [];
      return isCounted && seat !== winner && hand.length ? { seat, hand } : [];
    });
    const round = this.round ?? 1;
    this.lastRound = { round, winner, points, line, board, scores, counted, reason };
    this.line = line;
    this.turn = null;
  }
}

/**
 * Remove these tiles from a seat's hand. For a tile that is hidden, the first of the hand goes.
 * @type {(seatState: SeatState | null, tiles: (Api.Tile | null)[]) => void}
 */
function removeFromHand(seatState, tiles) {
  for (const tile of tiles) {
    const index = seatState?.hand.findIndex((held) => held && held.code === tile?.code) ?? -1;
    seatState?.hand.splice(Math.max(0, index), 1);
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
