// The line at the top of the page that says what went wrong, and the handlers that feed it.

import { explain } from "../words/refusals.js";

const messageElement = /** @type {HTMLElement} */ (document.querySelector("#notice"));
let timer = 0;

/** @type {(text: string, seconds?: number) => void} */
export function showWarning(text, seconds = 8) {
  messageElement.className = "";
  messageElement.textContent = text;
  clearTimeout(timer);
  timer = setTimeout(() => (messageElement.textContent = ""), seconds * 1000);
}

/**
 * The same for news, which must not look like a fault.
 * @param {string} text
 */
export function showInfo(text) {
  showWarning(text);
  messageElement.className = "news";
}

/** @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/** @param {unknown} error */
export function showError(error) {
  if (!isAbort(error)) showWarning(explain(error));
}

/**
 * Wraps a handler: it runs once at a time, and a failure is explained.
 * @type {(handler: () => unknown) => (event?: Event) => Promise<void>}
 */
export function guardHandler(handler) {
  let isRunning = false;
  return async (event) => {
    if (isRunning) return;
    isRunning = true;
    const pressed = /** @type {Element | null | undefined} */ (event?.currentTarget);
    pressed?.classList.add("busy");
    try {
      await handler();
    } catch (error) {
      showError(error);
    } finally {
      isRunning = false;
      pressed?.classList.remove("busy");
    }
  };
}
