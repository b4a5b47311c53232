// One gesture does one thing. By the second half of a double click or a double tap, or the repeats
// of a held key, another control may be in that place, or the same one with another meaning.
// A button that is made to be pressed again and again says so with `data-repeats`.

const MAX_DOUBLE_TAP_MS = 500;
const MAX_DOUBLE_TAP_PIXELS = 20;

/** @type {PointerEvent | null} */
let lastPress = null;
let isSecondTap = false;

/** @param {Event} event */
function suppress(event) {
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
    lastPress !== null &&
    event.timeStamp - lastPress.timeStamp < MAX_DOUBLE_TAP_MS &&
    Math.hypot(event.screenX - lastPress.screenX, event.screenY - lastPress.screenY) <
      MAX_DOUBLE_TAP_PIXELS;
  lastPress = event;
}

/** @param {MouseEvent} event Its `detail` is 0 if a key made it. */
function onClick(event) {
  const isRepeat =
    lastPress?.pointerType === "touch" ? event.detail && isSecondTap : event.detail > 1;
  if (isRepeat && event.target instanceof Element && event.target.closest("button, a"))
    suppress(event);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isOnButton = event.target instanceof HTMLButtonElement;
  if (event.repeat && (event.key === "Enter" || (event.key === " " && isOnButton))) suppress(event);
}

addEventListener("pointerdown", onPress, { capture: true });
addEventListener("click", onClick, { capture: true });
addEventListener("keydown", onKey, { capture: true });
