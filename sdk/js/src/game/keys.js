/** @file This module lets a game be played by keyboard. */

/** @import { GameView } from "./view.js" */

/**
 * Act on a key: a digit chooses a column, the arrows move the focus, and Escape undoes a choice.
 * @type {(view: GameView, event: KeyboardEvent) => void}
 */
export function handleKey(view, event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (target.closest("input, select, dialog") || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  if (event.key === "Escape") return view.movePicker.undo();
  const column = digitOf(event);
  if (column < view.tableView.board.columns.length) {
    // On AZERTY, the 4 is also Firefox's key for a quick find.
    event.preventDefault();
    if (!event.repeat) view.movePicker.chooseColumn(column);
    return;
  }
  const next = buttonInDirection(view, target, event.key);
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/**
 * Return the button of the board or the hand that an arrow key leads to from the target, if any.
 * @type {(view: GameView, target: HTMLElement, key: string) => HTMLElement | null | undefined}
 */
function buttonInDirection({ movePicker, tableView }, target, key) {
  const buttons = [...(target.closest(".board, .hand")?.querySelectorAll("button") ?? [])];
  const index = buttons.findIndex((button) => button === target);
  if (index < 0) return null;
  return {
    ArrowLeft: buttons.at(index - 1),
    ArrowRight: buttons[(index + 1) % buttons.length],
    ArrowUp: tableView.board.columns[3],
    ArrowDown: movePicker.hand.element.querySelector("button"),
  }[key];
}

/**
 * Return the digit of the pressed key, or NaN if it has none.
 *
 * On AZERTY the top row gives digits only with Shift, so the key's position counts too.
 * @param {KeyboardEvent} event
 */
function digitOf({ key, code }) {
  return Number(/^\d$/.test(key) ? key : code.match(/^Digit(\d)$/)?.[1]);
}
