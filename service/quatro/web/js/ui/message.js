/**
 * @file This module shows a passing message at the top of the page, and turns errors into such
 * messages.
 */

import { explain } from "../words/refusals.js";

const messageElement = /** @type {HTMLElement} */ (document.querySelector("#notice"));
let timer = 0;

/**
 * Show a message that looks like a fault for some seconds. An empty text clears the message.
 * @type {(text: string, seconds?: number) => void}
 */
export function showWarning(text, seconds = 8) {
  messageElement.className = "";
  messageElement.textContent = text;
  clearTimeout(timer);
  timer = setTimeout(() => (messageElement.textContent = ""), seconds * 1000);
}

/**
 * Show a message that is news, and so must not look like a fault.
 * @param {string} text
 */
export function showInfo(text) {
  showWarning(text);
  messageElement.className = "news";
}

/** @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/**
 * Explain an error in a message, unless the error is only an aborted request.
 * @param {unknown} error
 */
export function showError(error) {
  if (!isAbort(error)) showWarning(explain(error));
}

/**
 * Wrap a handler so that it runs once at a time, marks its control as busy, and has its errors
 * shown.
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
