// Choosing a move out of the Game's `legal_moves`, and sending it.

import { post } from "../api.js";
import { wake } from "../live/line.js";
import { notify, report } from "../ui/notice.js";
import { tileOf } from "../words/names.js";
import { t } from "../words/words.js";
import { Hand } from "./hand.js";
import { bestTurn, tellHint } from "./hint.js";
import { adviceOn, prompt, whyNotNow } from "./prompts.js";

/** @import { GameView } from "./view.js" */

const SLOW_NEWS_MILLISECONDS = 1500;

export class Turn {
  /** @type {Api.Game | null} Only while a move is owed. */
  game = null;
  /** @type {string | null} */
  tile = null;
  /** @type {number | null} The first column of a swap. */
  column = null;
  /** @type {Api.Move | null} */
  sent = null;
  /** @type {Api.Turn | null} */
  hint = null;
  /** @type {string | null} Takes the place of the news, above the board. */
  advice = null;
  /** @type {Api.Turn | null} The swap of a hint whose drop has been made. */
  #restOfHint = null;
  hand = new Hand((code, byKeyboard) => this.chooseTile(code, byKeyboard));

  /** @param {GameView} view */
  constructor(view) {
    this.view = view;
  }

  /** @param {Api.Game} game */
  begin(game) {
    this.game = game;
    if (game.phase === "swap" && this.#restOfHint) this.#showHint(this.#restOfHint);
    this.#restOfHint = null;
    this.#draw();
    if (!this.view.stage.mayMoveFocus) return;
    if (game.phase === "swap") this.#focusColumn(this.hint?.swap?.[0] ?? 0);
    else this.hand.focus();
  }

  end() {
    this.game = this.sent = null;
    this.#forgetChoice();
    this.drawHand();
    this.view.stage.board.offer({});
  }

  /** @type {(code: string, byKeyboard: boolean) => void} */
  chooseTile(code, byKeyboard) {
    const wasAsked = this.game !== null;
    const game = this.#gameIfReady();
    // A press that hurries the others' moves may find its tile taken, or no tile that fits.
    if (!game?.hand.some((tile) => tile.code === code)) return;
    if (game.phase === "exchange") {
      if (wasAsked) this.#send(game, { type: "exchange", tile: code });
      return;
    }
    const fits = this.#columnsFor(code);
    this.#forgetChoice();
    this.tile = fits.length ? code : null;
    // The moves that this press hurried have yet to be read.
    if (wasAsked) this.advice = adviceOn(tileOf(code), fits, game, this.view.scene);
    this.#draw();
    if (byKeyboard) this.#focusColumn(fits[0]);
  }

  /**
   * An unlit column is sent too: the service says why it will not do.
   * @param {number} column
   */
  chooseColumn(column) {
    const game = this.#gameIfReady();
    if (!game) return;
    if (this.tile) return void this.#send(game, { type: "place", tile: this.tile, column });
    if (game.phase !== "swap") return notify(t("prompt.tile_first"), 3);
    if (this.column !== null && this.column !== column) {
      return void this.#send(game, { type: "swap", columns: [this.column, column] });
    }
    this.column = this.column === null ? column : null;
    this.#draw();
  }

  undo() {
    this.view.rounds.goOn();
    if (!this.game || this.sent) return;
    const { tile } = this;
    this.#forgetChoice();
    this.#draw();
    if (tile) this.hand.focus(tile);
  }

  async askForHint() {
    const game = this.#gameIfReady();
    if (!game) return;
    const hint = await bestTurn(game, this.view.scene, this.view.signal);
    if (this.game !== game || this.sent) return;
    this.#showHint(hint);
    this.#draw();
    if (hint) this.#focusColumn(hint.column ?? hint.swap?.[0] ?? 0);
    else this.hand.focus();
  }

  /** @param {number} column */
  #focusColumn(column) {
    this.view.stage.board.columns[column]?.focus({ preventScroll: true });
  }

  /** @param {Api.Turn | null} hint */
  #showHint(hint) {
    this.#forgetChoice();
    this.hint = hint;
    this.tile = hint?.tile ?? null;
    this.advice = tellHint(hint);
  }

  drawHand() {
    const { scene } = this.view;
    const held = scene.you === null ? [] : (scene.seats[scene.you]?.hand ?? []);
    const tiles = held.filter((tile) => tile !== null);
    const isPlacing = this.game !== null && this.game.phase !== "exchange";
    this.hand.show(tiles, {
      chosen: this.tile,
      sent: this.sent && "tile" in this.sent ? this.sent.tile : null,
      stuck: isPlacing ? tiles.filter(({ code }) => !this.#columnsFor(code).length) : [],
      isIdle: !this.game || this.sent !== null || this.game.phase === "swap",
    });
  }

  // Whoever reaches for a tile or a column has seen enough, and has no more need of the last notice.
  #gameIfReady() {
    const { rounds, playback, game } = this.view;
    rounds.close();
    playback.play({ hurry: true });
    notify(this.game ? "" : whyNotNow(game), 3);
    return this.sent ? null : this.game;
  }

  #forgetChoice() {
    this.tile = this.column = this.hint = this.advice = null;
  }

  /** @param {string} code */
  #columnsFor(code) {
    const moves = this.game?.legal_moves ?? [];
    return moves.flatMap((move) =>
      move.type === "place" && move.tile === code ? move.column : [],
    );
  }

  #draw() {
    const { game, sent, view } = this;
    if (!game) return;
    this.drawHand();
    view.stage.board.offer(this.#offer(game));
    view.stage.say(sent ? t("prompt.sending") : prompt(game, this, view.scene));
    if (this.advice) view.stage.caption([this.advice]);
    else view.showNews();
  }

  /** @type {(game: Api.Game) => import("../table/board.js").Offer} */
  #offer(game) {
    const { sent, hint } = this;
    if (sent?.type === "place") return { coming: { tile: tileOf(sent.tile), column: sent.column } };
    if (sent) return { picked: sent.type === "swap" ? sent.columns : [] };
    if (game.phase !== "swap") {
      return {
        legal: this.tile ? this.#columnsFor(this.tile) : [],
        hinted: hint && hint.column !== null ? [hint.column] : [],
      };
    }
    return {
      legal: game.legal_moves.flatMap((move) => (move.type === "swap" ? move.columns : [])),
      picked: this.column === null ? [] : [this.column],
      hinted: hint?.swap ?? [],
    };
  }

  /**
   * The turn stays locked until the move's own events end it.
   * @type {(game: Api.Game, move: Api.Move) => Promise<void>}
   */
  async #send(game, move) {
    const { hint } = this;
    const followsHint = hint && move.type === "place" && move.column === hint.column;
    this.#restOfHint = followsHint ? { ...hint, tile: null, column: null } : null;
    this.sent = move;
    this.#draw();
    try {
      await sendMove(game, move, this.view);
      // A long poll can die without a word.
      setTimeout(() => this.sent === move && wake.ring(), SLOW_NEWS_MILLISECONDS);
    } catch (error) {
      report(error);
      if (this.sent !== move) return;
      this.sent = null;
      this.#draw();
    }
  }
}

/** @type {(game: Api.Game, move: Api.Move, view: GameView) => Promise<unknown>} */
function sendMove({ id, version }, move, { token, signal }) {
  return post("/v1/games/{id}/moves", { path: { id }, body: { ...move, version }, token, signal });
}
