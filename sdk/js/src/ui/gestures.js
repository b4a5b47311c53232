/**
 * @file This module makes one gesture do one thing, by ignoring the second half of a double click
 * or a double tap, and the repeats of a held key.
 *
 * By then another control may be in that place, or the same one with another meaning. A button that
 * is made to be pressed again and again says so with `data-repeats`.
 */

const MAX_DOUBLE_TAP_MS = 500;
const MAX_DOUBLE_TAP_PIXELS = 20;

/**
 * Suppress the repeats within one gesture, on all the buttons and links inside an element.
 * @param {HTMLElement} root
 */
export function guardGestures(root) {
  /** @type {PointerEvent | null} */
  let lastPress = null;
  let isSecondTap = false;

  /**
   * Work out whether this press is the second of a double tap.
   *
   * Browsers count a mouse's clicks, but do not agree on how to count taps.
   * @param {PointerEvent} event
   */
  function onPress(event) {
    isSecondTap =
      lastPress !== null &&
      event.timeStamp - lastPress.timeStamp < MAX_DOUBLE_TAP_MS &&
      Math.hypot(event.screenX - lastPress.screenX, event.screenY - lastPress.screenY) <
        MAX_DOUBLE_TAP_PIXELS;
    lastPress = event;
  }

  /**
   * Suppress a click on a button or a link if it is a repeat within one gesture.
   * @param {MouseEvent} event Its `detail` is 0 if a key made it.
   */
  function onClick(event) {
    const isRepeat =
      lastPress?.pointerType === "touch" ? event.detail && isSecondTap : event.detail > 1;
    if (isRepeat && event.target instanceof Element && event.target.closest("button, a")) {
      suppress(event);
    }
  }

  root.addEventListener("pointerdown", onPress, { capture: true });
  root.addEventListener("click", onClick, { capture: true });
  root.addEventListener("keydown", onKey, { capture: true });
}

/**
 * Suppress the repeats of a held Enter, and of a held space bar on a button.
 * @param {KeyboardEvent} event
 */
function onKey(event) {
  const isOnButton = event.target instanceof HTMLButtonElement;
  if (event.repeat && (event.key === "Enter" || (event.key === " " && isOnButton))) suppress(event);
}

/**
 * Cancel an event, unless its target is marked with `data-repeats`.
 * @param {Event} event
 */
function suppress(event) {
  if (event.target instanceof Element && event.target.closest("[data-repeats]")) return;
  event.preventDefault();
  event.stopPropagation();
}
