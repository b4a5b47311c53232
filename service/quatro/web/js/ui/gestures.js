// One gesture does one thing. By the second half of a double click or a double tap, or the repeats
// of a held key, another control may be in that place, or the same one with another meaning.
// A button that is made to be pressed again and again says so with `data-repeats`.

const DOUBLE_TAP_MILLISECONDS = 500;
const FINGER_PIXELS = 20;

/** @type {PointerEvent | null} */
let press = null;
let isSecondTap = false;

/** @param {Event} event */
function drop(event) {
  if (event.target instanceof Element && event.target.closest("[data-repeats]")) return;
  event.preventDefault();
  event.stopPropagation();
}

/**
 * Browsers count a mouse's clicks, but do not agree on how to count taps.
 * @param {PointerEvent} event
 */
function onPress(event) {
  isSecondTap =
    press !== null &&
    event.timeStamp - press.timeStamp < DOUBLE_TAP_MILLISECONDS &&
    Math.hypot(event.screenX - press.screenX, event.screenY - press.screenY) < FINGER_PIXELS;
  press = event;
}

/** @param {MouseEvent} event Its `detail` is 0 if a key made it. */
function onClick(event) {
  const isRest = press?.pointerType === "touch" ? event.detail && isSecondTap : event.detail > 1;
  if (isRest && event.target instanceof Element && event.target.closest("button, a")) drop(event);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isOnButton = event.target instanceof HTMLButtonElement;
  if (event.repeat && (event.key === "Enter" || (event.key === " " && isOnButton))) drop(event);
}

addEventListener("pointerdown", onPress, { capture: true });
addEventListener("click", onClick, { capture: true });
addEventListener("keydown", onKey, { capture: true });
