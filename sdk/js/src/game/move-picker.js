/**
 * @file This module lets the player choose a move out of the Game's `legal_moves`, and sends it.
 */

import { parseTile } from "../words/names.js";
import { followDrag } from "./drag.js";
import { HandView } from "./hand.js";
import { describeHint, fetchBestTurn } from "./hint.js";
import { adviceOnTile, explainCannotMove, turnPrompt } from "./prompts.js";
import { sendMove } from "./send-move.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { GameView } from "./view.js"
 */

/** If a sent move's events take longer than this to arrive, the page asks for them again. */
const MAX_WAIT_FOR_EVENTS_MS = 1500;
const BRIEF_WARNING_SECONDS = 3;

/**
 * A MovePicker turns the player's clicks and keys into a move, and draws what has been chosen so
 * far.
 */
export class MovePicker {
  /**
   * The game in which a move is owed, or null while none is.
   * @type {Api.Game | null}
   */
  game = null;
  /**
   * The code of the chosen tile.
   * @type {string | null}
   */
  tile = null;
  /**
   * The first column chosen for a swap.
   * @type {number | null}
   */
  column = null;
  /**
   * The move that has been sent and whose events have not arrived yet.
   * @type {Api.Move | null}
   */
  sentMove = null;
  /** @type {Api.Turn | null} */
  hint = null;
  /**
   * A sentence that takes the place of the latest moves, above the board.
   * @type {string | null}
   */
  advice = null;
  /**
   * The swap that is left of a hint whose drop has been made.
   * @type {Api.Turn | null}
   */
  #hintedSwap = null;

  /** @param {GameView} view */
  constructor(view) {
    this.view = view;
    this.hand = new HandView(
      view.words,
      (code, byKeyboard) => this.chooseTile(code, byKeyboard),
      (press, code) => followDrag(view, press, code),
    );
  }

  /**
   * Prompt the player for the move that they owe in this game.
   * @param {Api.Game} game
   */
  begin(game) {
    this.game = game;
    if (game.phase === "swap" && this.#hintedSwap) this.#selectHint(this.#hintedSwap);
    this.#hintedSwap = null;
    this.#draw();
    if (!this.view.mayMoveFocus) return;
    if (game.phase === "swap") this.#focusColumn(this.hint?.swap?.[0] ?? 0);
    else this.hand.focus();
  }

  /** Stop prompting for a move, and clear the choice from the hand and the board. */
  end() {
    this.game = this.sentMove = null;
    this.#clearChoice();
    this.drawHand();
    this.view.tableView.board.highlight({});
  }

  /**
   * Select a tile of the hand, or send its exchange if an exchange is owed.
   * @type {(code: string, byKeyboard: boolean) => void}
   */
  chooseTile(code, byKeyboard) {
    const wasPrompted = this.game !== null;
    const game = this.#skipToOwnMove();
    // A press that hurries the others' moves may find its tile taken, or no tile that fits.
    if (!game?.hand.some((tile) => tile.code === code)) return;
    if (game.phase === "exchange") {
      if (wasPrompted) this.#send(game, { type: "exchange", tile: code });
      return;
    }
    const legalColumns = this.#legalColumns(code);
    this.#clearChoice();
    this.tile = legalColumns.length ? code : null;
    // Advice would replace the caption, and the player has yet to read the moves that this press
    // hurried.
    if (wasPrompted) {
      this.advice = adviceOnTile(parseTile(code), legalColumns, game, this.view.table);
    }
    this.#draw();
    if (byKeyboard) this.#focusColumn(legalColumns[0]);
  }

  /**
   * Select a tile that is being dragged, and return its element, or null if it cannot be dropped.
   * @param {string} code
   */
  pickUp(code) {
    // An exchange cannot be undone, so it takes a click.
    if (this.view.game.phase === "exchange") return null;
    this.chooseTile(code, false);
    return this.tile === code && !this.sentMove ? this.hand.find(code) : null;
  }

  /**
   * Drop the selected tile in this column, or pick the column for a swap.
   *
   * A move to an unlit column is sent too, so that the service says why it is refused.
   * @param {number} column
   */
  chooseColumn(column) {
    const game = this.#skipToOwnMove();
    if (!game) return;
    if (this.tile) {
      this.#send(game, { type: "place", tile: this.tile, column });
    } else if (game.phase !== "swap") {
      this.view.site.message.warn(this.view.words.t("prompt.tile_first"), BRIEF_WARNING_SECONDS);
    } else if (this.column !== null && this.column !== column) {
      this.#send(game, { type: "swap", columns: [this.column, column] });
    } else {
      // Choosing the picked column again takes that choice back.
      this.column = this.column === null ? column : null;
      this.#draw();
    }
  }

  /**
   * Close the round summary, and take back the choice of a tile or a column unless the move was
   * sent.
   */
  undo() {
    this.view.roundSummary.closeAndResume();
    if (!this.game || this.sentMove) return;
    const { tile } = this;
    this.#clearChoice();
    this.#draw();
    if (tile) this.hand.focus(tile);
  }

  /** Fetch the best turn, select its tile and mark its columns. */
  async askForHint() {
    const game = this.#skipToOwnMove();
    if (!game) return;
    const hint = await fetchBestTurn(this.view.client, game, this.view.table, this.view.signal);
    if (this.game !== game || this.sentMove) return;
    this.#selectHint(hint);
    this.#draw();
    if (hint) this.#focusColumn(hint.column ?? hint.swap?.[0] ?? 0);
    else this.hand.focus();
  }

  /** @param {number} column */
  #focusColumn(column) {
    this.view.tableView.board.columns[column]?.focus({ preventScroll: true });
  }

  /**
   * Replace the player's choice with the hint's, without drawing it.
   * @param {Api.Turn | null} hint
   */
  #selectHint(hint) {
    this.#clearChoice();
    this.hint = hint;
    this.tile = hint?.tile ?? null;
    this.advice = describeHint(this.view.words, hint);
  }

  drawHand() {
    const { table, game, roundSummary } = this.view;
    const shown = table.you === null ? [] : (table.seats[table.you]?.hand ?? []);
    // The moves that wait behind a summary may have taken tiles from the hand.
    const held = roundSummary.isOpen ? game.hand : shown;
    const tiles = held.filter((tile) => tile !== null);
    const isPlacing = this.game !== null && this.game.phase !== "exchange";
    const state = {
      chosen: this.tile,
      sent: this.sentMove && "tile" in this.sentMove ? this.sentMove.tile : null,
      stuck: isPlacing ? tiles.filter(({ code }) => !this.#legalColumns(code).length) : [],
      isIdle: !this.game || this.sentMove !== null || this.game.phase === "swap",
    };
    this.view.keepingFocus(() => this.hand.show(tiles, state));
  }

  /**
   * Skip whatever is still to be shown, and return the game if a move can be chosen, or else null.
   *
   * Whoever reaches for a tile or a column has seen enough. So this closes the round summary,
   * hurries the playback, and replaces the last message with why no move is possible, if none is.
   */
  #skipToOwnMove() {
    const { roundSummary, playback, game } = this.view;
    roundSummary.close();
    playback.play({ hurry: true });
    this.view.site.message.warn(
      this.game ? "" : explainCannotMove(this.view.words, game),
      BRIEF_WARNING_SECONDS,
    );
    return this.sentMove ? null : this.game;
  }

  #clearChoice() {
    this.tile = this.column = this.hint = this.advice = null;
  }

  /**
   * Return the columns in which the tile with this code may be placed.
   * @param {string} code
   */
  #legalColumns(code) {
    const moves = this.game?.legal_moves ?? [];
    return moves.flatMap((move) =>
      move.type === "place" && move.tile === code ? move.column : [],
    );
  }

  #draw() {
    const { game, sentMove, view } = this;
    if (!game) return;
    this.drawHand();
    view.tableView.board.highlight(this.#boardHighlights(game));
    view.tableView.setStatus(
      sentMove ? this.view.words.t("prompt.sending") : turnPrompt(game, this, view.table),
    );
    if (this.advice) view.tableView.setCaption([this.advice]);
    else view.showRecentMoves();
  }

  /**
   * Return what the board should highlight for the current choice.
   * @type {(game: Api.Game) => import("../table/board.js").Highlights}
   */
  #boardHighlights(game) {
    const { sentMove, hint } = this;
    if (sentMove?.type === "place") {
      return { pendingDrop: { tile: parseTile(sentMove.tile), column: sentMove.column } };
    }
    if (sentMove) return { picked: sentMove.type === "swap" ? sentMove.columns : [] };
    if (game.phase !== "swap") {
      return {
        legal: this.tile ? this.#legalColumns(this.tile) : [],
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
   * Send a move, and report a refusal.
   *
   * No other move can be chosen until this one is refused or its events arrive.
   * @type {(game: Api.Game, move: Api.Move) => Promise<void>}
   */
  async #send(game, move) {
    const { hint } = this;
    const followsHint = hint && move.type === "place" && move.column === hint.column;
    this.#hintedSwap = followsHint ? { ...hint, tile: null, column: null } : null;
    this.sentMove = move;
    this.#draw();
    try {
      await sendMove(this.view.client, game, move, this.view.moveSignal);
      // A long poll can die without an error, and then the move's events would not arrive.
      setTimeout(() => {
        if (this.sentMove === move) this.view.site.connection.tab.wake.fire();
      }, MAX_WAIT_FOR_EVENTS_MS);
    } catch (error) {
      this.view.site.message.showError(error);
      if (this.sentMove !== move) return;
      this.sentMove = null;
      this.#draw();
    }
  }
}
