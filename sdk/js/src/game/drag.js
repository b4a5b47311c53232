/** @file This module lets a tile be dragged from the hand to a column, by mouse, pen or finger. */

import { floatingCopy } from "../table/tile.js";

/** @import { GameView } from "./view.js" */

/** A press that moves less than this is a click. */
const MIN_DRAG_PIXELS = 8;

/**
 * Follow a press on a tile of the hand, and drop the tile if it is let go over a column.
 *
 * Dragging chooses the tile as a click does, so one that is let go elsewhere stays chosen.
 * @type {(view: GameView, press: PointerEvent, code: string) => void}
 */
export function followDrag(view, press, code) {
  if (!press.isPrimary || press.button !== 0) return;
  const { movePicker, tableView } = view;
  const ended = new AbortController();
  const signal = AbortSignal.any([ended.signal, view.signal]);
  /** @type {HTMLElement | null} */
  let copy = null;

  /** @param {PointerEvent} event */
  function onMove({ clientX, clientY }) {
    const [right, down] = [clientX - press.clientX, clientY - press.clientY];
    if (!copy) {
      if (Math.hypot(right, down) < MIN_DRAG_PIXELS) return;
      const tile = movePicker.pickUp(code);
      if (!tile) return end();
      copy = floatingCopy(tile, view.element);
      copy.classList.add("dragged");
    }
    // Escape, or the end of the turn, takes the choice back.
    if (movePicker.tile !== code) return end();
    copy.style.translate = `${right}px ${down}px`;
    tableView.board.aimAt(tableView.board.columnAt(clientX, clientY));
  }

  /** @param {PointerEvent} event */
  function onRelease({ clientX, clientY }) {
    const column = tableView.board.columnAt(clientX, clientY);
    end();
    if (copy && column !== null && movePicker.tile === code) movePicker.chooseColumn(column);
  }

  function end() {
    ended.abort();
    copy?.remove();
    tableView.board.aimAt(null);
  }

  const listeners = { pointermove: onMove, pointerup: onRelease, pointercancel: end };
  for (const [type, listener] of Object.entries(listeners)) {
    /** @param {any} event */
    const ifSamePointer = (event) => event.pointerId === press.pointerId && listener(event);
    addEventListener(type, ifSamePointer, { signal });
  }
}
