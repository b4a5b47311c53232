// The line at the top of the page that says what went wrong, and the handlers that feed it.

import { explain } from "../words/refusals.js";

const notice = /** @type {HTMLElement} */ (document.querySelector("#notice"));
let timer = 0;

/** @type {(text: string, seconds?: number) => void} */
export function notify(text, seconds = 8) {
  notice.className = "";
  notice.textContent = text;
  clearTimeout(timer);
  timer = setTimeout(() => (notice.textContent = ""), seconds * 1000);
}

/**
 * The same for news, which must not look like a fault.
 * @param {string} text
 */
export function inform(text) {
  notify(text);
  notice.className = "news";
}

/** @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/** @param {unknown} error */
export function report(error) {
  if (!isAbort(error)) notify(explain(error));
}

/**
 * Wraps a handler: it runs once at a time, and a failure is explained.
 * @type {(handler: () => unknown) => (event?: Event) => Promise<void>}
 */
export function action(handler) {
  let running = false;
  return async (event) => {
    if (running) return;
    running = true;
    const pressed = /** @type {Element | null | undefined} */ (event?.currentTarget);
    pressed?.classList.add("busy");
    try {
      await handler();
    } catch (error) {
      report(error);
    } finally {
      running = false;
      pressed?.classList.remove("busy");
    }
  };
}
