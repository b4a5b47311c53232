// What is on the table, rebuilt from events alone. There is no rule here: tiles go where told.

/**
 * @typedef {object} Sitter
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
 * @typedef {Pick<Api.Game, "seats" | "options"> & Partial<Api.Game>} Setting A Game or a Replay.
 */

// A round is drawn after 500 turns. A turn with an empty hand has no event, so we count fewer.
const VERY_MANY_TURNS = 400;
const BEAT_STARTS = ["placed", "swapped", "exchanged", "left", "round_started"];

export class Scene {
  /** @type {Api.Tile[][]} */
  board = Array.from({ length: 7 }, () => []);
  /** @type {(Sitter | null)[]} */
  seats = [];
  /** @type {number | null} */
  round = null;
  /** @type {number | null} */
  turn = null;
  turns = 0;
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
  lastOut = null;
  departed = ""; // the name of whoever last left before the start
  decliner = ""; // the name of the invited player who said no
  isShared = false; // several people play on this device, so "you" would not say who
  /** @type {Api.Game["result"]} */
  result = null;

  /** @param {Setting} setting */
  constructor(setting) {
    this.setting = setting;
  }

  get you() {
    return this.setting.you ?? null;
  }

  /** The viewer's seat, for as long as they have turns to come. */
  get player() {
    return this.you === null || this.result || this.seats[this.you]?.out ? null : this.you;
  }

  /** The seat that sentences call "you". */
  get reader() {
    return this.isShared ? null : this.you;
  }

  get options() {
    return this.setting.options;
  }

  /** @param {Api.Event} event */
  apply(event) {
    const sitter = "seat" in event ? this.seats[event.seat] : null;
    switch (event.type) {
      case "joined": {
        const { seat, name } = event;
        const known = this.setting.seats.find((each) => each.seat === seat && each.name === name);
        const { bot = null, player = null } = known ?? {};
        this.seats[seat] = { name, bot, player, hand: [], score: 0, out: null };
        break;
      }
      case "left":
        if (!sitter) break;
        if (this.round === null) {
          this.departed = sitter.name;
          this.seats[event.seat] = null;
        } else {
          sitter.hand = [];
          sitter.out = event.reason;
          this.lastOut = event.seat;
        }
        break;
      case "declined":
        this.decliner = event.name;
        break;
      case "round_started":
        this.board = structuredClone(event.board);
        this.round = event.round;
        this.turns = 0;
        this.line = null;
        this.#clearMarks();
        for (const each of this.seats) each?.hand.splice(0);
        break;
      case "turn_started":
        this.turn = event.seat;
        this.turns += 1;
        break;
      case "placed":
        if (event.pushed_out) this.board[event.column].shift();
        this.board[event.column].push(event.tile);
        this.#noteMove(event.seat);
        this.latest.push(event.tile.code);
        takeFrom(sitter, [event.tile]);
        break;
      case "swapped": {
        const [left, right] = event.columns;
        [this.board[left], this.board[right]] = [this.board[right], this.board[left]];
        this.swapped.push(left, right);
        break;
      }
      case "drew":
        sitter?.hand.push(...(event.tiles ?? Array(event.count).fill(null)));
        break;
      case "exchanged":
      case "taken":
        if (event.type === "exchanged") this.#noteMove(event.seat);
        takeFrom(sitter, event.tiles ?? Array(event.count).fill(null));
        break;
      case "counted":
        if (sitter) sitter.hand = [...event.tiles];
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
  #noteMove(seat) {
    if ([null, seat, this.#lastMover].includes(this.player)) this.#clearMarks();
    this.#lastMover = seat;
  }

  #clearMarks() {
    this.latest = [];
    this.swapped = [];
  }

  /** @param {Api.Event & {type: "round_ended"}} event */
  #endRound({ winner, points, line, board }) {
    const scorer = winner === null ? null : this.seats[winner];
    if (scorer) scorer.score += points;
    const scores = this.seats.flatMap((each, seat) =>
      each && !each.out ? { seat, score: each.score } : [],
    );
    const isTooLong = this.turns >= VERY_MANY_TURNS;
    const isCounted = scorer && this.options.scoring === "tiles";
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

/** @type {(sitter: Sitter | null, tiles: (Api.Tile | null)[]) => void} */
function takeFrom(sitter, tiles) {
  for (const tile of tiles) {
    const index = sitter?.hand.findIndex((held) => held && held.code === tile?.code) ?? -1;
    sitter?.hand.splice(Math.max(0, index), 1);
  }
}

/**
 * The seat that plays after this one.
 * @type {(scene: Scene, seat: number) => number}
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
export function beatsOf(events) {
  /** @type {Api.Event[][]} */
  const beats = [];
  for (const event of events) {
    if (!beats.length || BEAT_STARTS.includes(event.type)) beats.push([]);
    beats[beats.length - 1].push(event);
  }
  return beats;
}
