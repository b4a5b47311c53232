// What is on the table, rebuilt from events alone. There is no rule here: tiles go where told.

/**
 * @typedef {object} SeatState
 * @property {string} name
 * @property {string | null} bot
 * @property {string | null} player
 * @property {(Api.Tile | null)[]} hand Null for each tile that the viewer may not see.
 * @property {number} score
 * @property {string | null} out Why they are out.
 *
 * @typedef {object} RoundEnd
 * @property {number} round
 * @property {number | null} winner
 * @property {number} points
 * @property {Api.Line | null} line
 * @property {Api.Tile[][]} board
 * @property {{seat: number, score: number}[]} scores Of those who were still in.
 * @property {{seat: number, hand: Api.Tile[]}[]} counted The hands that the winner scored.
 * @property {boolean} isTooLong
 *
 * @typedef {Pick<Api.Game, "seats" | "options"> & Partial<Api.Game>} GameOrReplay A Game or a Replay.
 */

// A round is drawn after 500 turns. A turn with an empty hand has no event, so we count fewer.
const MIN_TURNS_OF_TOO_LONG_ROUND = 400;
const GROUP_STARTING_TYPES = ["placed", "swapped", "exchanged", "left", "round_started"];

export class TableState {
  /** @type {Api.Tile[][]} */
  board = Array.from({ length: 7 }, () => []);
  /** @type {(SeatState | null)[]} */
  seats = [];
  /** @type {number | null} */
  round = null;
  /** @type {number | null} */
  turn = null;
  turnCount = 0;
  /** @type {Api.Line | null} */
  line = null;
  /** @type {string[]} The codes of the tiles dropped since the player's turn, or in the last one. */
  latest = [];
  /** @type {number[]} The columns swapped in that time. */
  swapped = [];
  /** @type {number | null} */
  #lastMover = null;
  /** @type {RoundEnd | null} */
  lastRound = null;
  /** @type {number | null} */
  lastSeatOut = null;
  lastLeaverName = ""; // the name of whoever last left before the start
  declinerName = ""; // the name of the invited player who said no
  isShared = false; // several people play on this device, so "you" would not say who
  /** @type {Api.Game["result"]} */
  result = null;

  /** @param {GameOrReplay} game */
  constructor(game) {
    this.game = game;
  }

  get you() {
    return this.game.you ?? null;
  }

  /** The viewer's seat, for as long as they have turns to come. */
  get activeOwnSeat() {
    return this.you === null || this.result || this.seats[this.you]?.out ? null : this.you;
  }

  /** The seat that sentences call "you". */
  get seatCalledYou() {
    return this.isShared ? null : this.you;
  }

  get options() {
    return this.game.options;
  }

  /** @param {Api.Event} event */
  apply(event) {
    const seatState = "seat" in event ? this.seats[event.seat] : null;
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
        this.turnCount = 0;
        this.line = null;
        this.#clearMarks();
        for (const each of this.seats) each?.hand.splice(0);
        break;
      case "turn_started":
        this.turn = event.seat;
        this.turnCount += 1;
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

  /** @param {number} seat */
  #beginMove(seat) {
    if ([null, seat, this.#lastMover].includes(this.activeOwnSeat)) this.#clearMarks();
    this.#lastMover = seat;
  }

  #clearMarks() {
    this.latest = [];
    this.swapped = [];
  }

  /** @param {Api.Event & {type: "round_ended"}} event */
  #endRound({ winner, points, line, board }) {
    const winnerState = winner === null ? null : this.seats[winner];
    if (winnerState) winnerState.score += points;
    const scores = this.seats.flatMap((each, seat) =>
      each && !each.out ? { seat, score: each.score } : [],
    );
    const isTooLong = this.turnCount >= MIN_TURNS_OF_TOO_LONG_ROUND;
    const isCounted = winnerState && this.options.scoring === "tiles";
    const counted = this.seats.flatMap((each, seat) => {
      const hand = each?.hand.filter((tile) => tile !== null) ?? [];
      return isCounted && seat !== winner && hand.length ? { seat, hand } : [];
    });
    const round = this.round ?? 1;
    this.lastRound = { round, winner, points, line, board, scores, counted, isTooLong };
    this.line = line;
    this.turn = null;
  }
}

/** @type {(seatState: SeatState | null, tiles: (Api.Tile | null)[]) => void} */
function removeFromHand(seatState, tiles) {
  for (const tile of tiles) {
    const index = seatState?.hand.findIndex((held) => held && held.code === tile?.code) ?? -1;
    seatState?.hand.splice(Math.max(0, index), 1);
  }
}

/**
 * The seat that plays after this one.
 * @type {(table: TableState, seat: number) => number}
 */
export function nextSeat({ seats }, seat) {
  const order = seats.map((_, step) => (seat + step + 1) % seats.length);
  return order.find((each) => !seats[each]?.out) ?? seat;
}

/**
 * Cuts events into beats: a move with all that follows from it, or the start of a round. Events of
 * a type that we do not know go along, and nothing reads them.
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
