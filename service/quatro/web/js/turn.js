// Your hand, and choosing a move out of the Game's `legal_moves`.

import { tileElement } from "./board.js";
import { h, notify, refill } from "./dom.js";
import { t, tileName } from "./words.js";

export class Turn {
  constructor(stage, send) {
    Object.assign(this, { stage, send, game: null, tile: null, column: null });
    this.element = h("div", { class: "hand", role: "group", "aria-label": t("your_hand") });
  }

  showHand(hand) {
    const build = () => hand.map((tile) => h("button", { type: "button", onclick: (event) => this.chooseTile(tile.code, event.detail === 0) }, tileElement(tile)));
    refill(this.element, hand, build);
    hand.forEach((tile, index) => {
      const button = this.element.children[index];
      const stuck = this.game?.phase === "place" && !this.columnsFor(tile.code).length;
      button.classList.toggle("stuck", stuck);
      button.ariaLabel = tileName(tile) + (stuck ? `, ${t("fits_nowhere")}` : "");
      button.ariaPressed = String(tile.code === this.tile);
    });
  }

  begin(game) {
    Object.assign(this, { game, tile: null, column: null });
    this.draw();
    const focused = document.activeElement;
    if (focused.matches("body, main") || focused.closest(".board, .hand")) {
      const first = game.phase === "swap" ? this.stage.board.columns[0] : this.element.querySelector("button:not(.stuck)");
      first.focus({ preventScroll: true });
    }
  }

  end() {
    const hand = this.game?.hand;
    Object.assign(this, { game: null, tile: null, column: null });
    if (hand) this.showHand(hand);
    this.stage.board.offer([]);
  }

  columnsFor(code) {
    return this.game.legal_moves.filter((move) => move.tile === code).map((move) => move.column);
  }

  chooseTile(code, byKeyboard) {
    if (!this.game) return this.explainWait();
    if (this.game.phase === "exchange") this.send({ type: "exchange", tile: code });
    if (this.game.phase !== "place") return;
    this.tile = code;
    this.draw();
    if (byKeyboard) this.stage.board.columns[this.columnsFor(code)[0]]?.focus({ preventScroll: true });
  }

  // An unlit column is sent too: the service says why it will not do.
  chooseColumn(column) {
    if (!this.game) return this.explainWait();
    if (this.tile) return this.send({ type: "place", tile: this.tile, column });
    if (this.game.phase !== "swap") return notify(t("tile_first"), 2);
    if (this.column !== null && this.column !== column) this.send({ type: "swap", columns: [this.column, column] });
    this.column = this.column === null ? column : null;
    this.draw();
  }

  explainWait() {
    const { people, scene } = this.stage;
    if (people.status === "playing" && people.you !== null && scene.turn !== people.you) notify(t("problem.not_your_turn"), 2);
  }

  draw() {
    const { game, stage } = this;
    const swapping = game.phase === "swap";
    const legal = swapping ? game.legal_moves.flatMap((move) => move.columns) : this.tile ? this.columnsFor(this.tile) : [];
    this.showHand(game.hand);
    stage.board.offer(legal, { choosing: swapping || Boolean(this.tile), picked: this.column });
    stage.say(t(this.tile ? "status.column" : this.column === null ? `status.${game.phase}` : "status.other_column"));
  }

  onKey(event) {
    if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (/^[0-6]$/.test(event.key)) this.chooseColumn(Number(event.key));
    const group = event.target.closest(".board, .hand");
    if (!group) return;
    const buttons = [...group.querySelectorAll("button")];
    const targets = {
      ArrowLeft: buttons.at(buttons.indexOf(event.target) - 1),
      ArrowRight: buttons[(buttons.indexOf(event.target) + 1) % buttons.length],
      ArrowUp: this.stage.board.columns[3],
      ArrowDown: this.element.firstChild,
      Escape: this.element.firstChild,
    };
    if (!targets[event.key]) return;
    event.preventDefault();
    targets[event.key].focus();
  }
}
