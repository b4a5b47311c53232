// Your tiles, as buttons.

import { tileElement } from "../table/tile.js";
import { h, setChildrenIfChanged } from "../ui/dom.js";
import { tileName } from "../words/names.js";
import { t } from "../words/words.js";

export class HandView {
  element = h("div", { class: "hand", role: "group", "aria-label": t("hand") });

  /** @param {(code: string, byKeyboard: boolean) => void} onChoose */
  constructor(onChoose) {
    this.onChoose = onChoose;
  }

  /**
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
      button.ariaLabel = isStuck ? t("hand.stuck", { tile: tileName(tile) }) : tileName(tile);
      button.ariaPressed = String(tile.code === chosen && !sent);
    });
  }

  /** @param {string} [code] By default, the first tile that fits. */
  focus(code) {
    const tile = this.element.querySelector(
      code ? `[data-code="${code}"]` : "button:not(.stuck) .tile",
    );
    tile?.parentElement?.focus({ preventScroll: true });
  }

  /** @param {Api.Tile} tile */
  #tileButton(tile) {
    /** @param {MouseEvent} event */
    const onclick = (event) => this.onChoose(tile.code, event.detail === 0);
    return h("button", { type: "button", onclick }, tileElement(tile));
  }
}
