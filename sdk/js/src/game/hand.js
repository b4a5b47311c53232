/** @file This module draws the player's own tiles. */

import { tileElement } from "../table/tile.js";
import { h, setChildrenIfChanged } from "../ui/dom.js";
import { tileName } from "../words/names.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Words } from "../words/words.js"
 */

/** A HandView shows the player's tiles as buttons. */
export class HandView {
  /**
   * @param {Words} words
   * @param {(code: string, byKeyboard: boolean) => void} onChoose
   * @param {(press: PointerEvent, code: string) => void} onPress A press may begin a drag.
   */
  constructor(words, onChoose, onPress) {
    this.element = h("div", { class: "hand", role: "group", "aria-label": words.t("hand") });
    this.words = words;
    this.onChoose = onChoose;
    this.onPress = onPress;
  }

  /**
   * Draw the tiles, and mark the chosen one, the one being sent, and those that fit nowhere.
   *
   * `isIdle` means that no tile can be chosen just now.
   * @param {Api.Tile[]} tiles
   * @param {{chosen: string | null, sent: string | null, stuck: Api.Tile[], isIdle: boolean}} state
   */
  show(tiles, { chosen, sent, stuck, isIdle }) {
    setChildrenIfChanged(this.element, tiles, () => tiles.map((tile) => this.#tileButton(tile)));
    this.element.classList.toggle("idle", isIdle);
    tiles.forEach((tile, index) => {
      const button = this.element.children[index];
      const isStuck = !isIdle && stuck.includes(tile);
      button.classList.toggle("stuck", isStuck);
      button.classList.toggle("sent", tile.code === sent);
      button.ariaLabel = isStuck
        ? this.words.t("hand.stuck", { tile: tileName(this.words, tile) })
        : tileName(this.words, tile);
      button.ariaPressed = String(tile.code === chosen && !sent);
    });
  }

  /**
   * Return the element of the tile with this code, or null if it is not in the hand.
   * @param {string} code
   */
  find(code) {
    return this.element.querySelector(`[data-code="${code}"]`);
  }

  /**
   * Move the keyboard's focus to a tile.
   * @param {string} [code] The tile's code. By default, the first tile that fits gets the focus.
   */
  focus(code) {
    const tile = code ? this.find(code) : this.element.querySelector("button:not(.stuck) .tile");
    tile?.parentElement?.focus({ preventScroll: true });
  }

  /** @param {Api.Tile} tile */
  #tileButton(tile) {
    /** @param {MouseEvent} event */
    const onclick = (event) => this.onChoose(tile.code, event.detail === 0);
    /** @param {PointerEvent} event */
    const onpointerdown = (event) => this.onPress(event, tile.code);
    return h("button", { type: "button", onclick, onpointerdown }, tileElement(tile));
  }
}
