/** @file This module shows passing messages, and the warning of a lost connection. */

import { explain } from "../words/refusals.js";
import { setChildrenIfChanged } from "./dom.js";
import { plainButton } from "./parts.js";

/**
 * @import { Connection } from "../live/connection.js"
 * @import { Words } from "../words/words.js"
 */

/** @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/** A MessageLine shows one message at a time in an element, for some seconds. */
export class MessageLine {
  #timer = 0;
  #element;
  #words;

  /**
   * @param {HTMLElement} element
   * @param {() => Words} words
   */
  constructor(element, words) {
    this.#element = element;
    this.#words = words;
  }

  /**
   * Show a message that looks like a fault. An empty text clears the message.
   * @type {(text: string, seconds?: number) => void}
   */
  warn(text, seconds = 8) {
    this.#element.classList.remove("news");
    this.#element.textContent = text;
    clearTimeout(this.#timer);
    if (text) this.#timer = setTimeout(() => this.warn(""), seconds * 1000);
  }

  /**
   * Show a message that is news, and so must not look like a fault.
   * @param {string} text
   */
  inform(text) {
    this.warn(text);
    this.#element.classList.add("news");
  }

  /**
   * Explain an error in a message, unless the error is only an aborted request.
   * @param {unknown} error
   */
  showError(error) {
    if (!isAbort(error)) this.warn(explain(this.#words(), error));
  }

  /**
   * Wrap a handler so that it runs once at a time, marks its control as busy, and has its errors
   * shown.
   * @type {(handler: () => unknown) => (event?: Event) => Promise<void>}
   */
  guard(handler) {
    let isRunning = false;
    return async (event) => {
      if (isRunning) return;
      isRunning = true;
      const pressed = /** @type {Element | null | undefined} */ (event?.currentTarget);
      pressed?.classList.add("busy");
      try {
        await handler();
      } catch (error) {
        this.showError(error);
      } finally {
        isRunning = false;
        pressed?.classList.remove("busy");
      }
    };
  }
}

/**
 * Show in the element, or clear, the warning that the connection is lost or the service is failing.
 * @type {(element: HTMLElement, connection: Connection, words: Words) => void}
 */
export function drawTrouble(element, connection, words) {
  const kind = connection.trouble;
  const retry = () => connection.retryNow();
  setChildrenIfChanged(
    element,
    [kind, words.code],
    () => kind && [words.t(`trouble.${kind}`), plainButton(words.t("try_now"), retry)],
  );
}
