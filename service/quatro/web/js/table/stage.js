// The table as both a live game and a replay show it.

import { fill, h, refill, setText } from "../ui/dom.js";
import { tell } from "../words/story.js";
import { t } from "../words/words.js";
import { Board } from "./board.js";
import { seatRows } from "./seats.js";

/** @import { Scene } from "./scene.js" */

/**
 * Applies a beat, and returns its sentences.
 * @type {(scene: Scene, beat: Api.Event[]) => string[]}
 */
export function playBeat(scene, beat) {
  return beat.flatMap((event, index) => {
    scene.apply(event);
    const later = beat.slice(index + 1).filter(({ version }) => version === event.version);
    return tell(scene, event, later) ?? [];
  });
}

export class Stage {
  status = h("h1", { tabindex: -1, "aria-live": "polite" });
  clock = h("span", { class: "clock", role: "timer" });
  seats = h("ol", { class: "seats", "aria-label": t("players") });
  /** Under the board. On a phone, it is the last part that is in sight without scrolling. */
  below = h("div", { class: "below" });
  side = h("div", { class: "side stack" });
  #caption = h("div", { class: "caption", "aria-live": "polite" });

  /** @param {{onColumn?: (column: number) => void, openHands?: boolean}} options */
  constructor({ onColumn, openHands = false }) {
    this.openHands = openHands;
    this.board = new Board(onColumn);
    this.rack = h("div", { class: "rack" }, h("div", { class: "fitted" }, this.board.element));
    const status = h("div", { class: "status" }, this.status, this.clock);
    const play = h("div", { class: "play" }, status, this.#caption, this.rack, this.below);
    this.element = h(
      "div",
      { class: "table" },
      h("div", { class: "in-sight" }, this.seats, play),
      this.side,
    );
  }

  /** It may not be taken from a menu, a dialog or a button that the player has gone to. */
  get mayMoveFocus() {
    return Boolean(document.activeElement?.matches("body, main, h1, .board *, .hand *"));
  }

  /** @type {(scene: Scene, moving: boolean) => void} */
  draw(scene, moving) {
    this.board.show(scene, moving);
    fill(this.seats, seatRows(scene, this.openHands));
  }

  /** @param {string} text */
  say(text) {
    setText(this.status, text);
  }

  /**
   * Shows as many of the last lines as fit above the board, and at least `least` of them. The room
   * that they take is not given back during play, or the board would move at every turn.
   * @type {(lines: string[], least?: number) => void}
   */
  caption(lines, least = 1) {
    const caption = this.#caption;
    refill(caption, lines, () => lines.map((line) => h("p", {}, line)));
    const room = parseFloat(getComputedStyle(caption).minHeight) + 1;
    while (caption.children.length > least && caption.offsetHeight > room)
      caption.firstChild?.remove();
    if (caption.offsetHeight > room)
      caption.style.setProperty("--grown", `${caption.offsetHeight}px`);
    caption.scrollTop = caption.scrollHeight;
    caption.tabIndex = caption.scrollTop > 0 ? 0 : -1;
  }
}
