/** @file This module draws an element's passing messages, and its warning of a lost connection. */

import { h } from "../ui/dom.js";
import { drawTrouble, MessageLine } from "../ui/message.js";

/** @import { Words } from "../words/words.js" */

/** Notices are the messages of an element that is in another's page. */
export class Notices {
  #trouble = h("p", { class: "trouble", role: "alert" });
  #address = h("p", { class: "address" });
  #line = h("p", { class: "notice", role: "alert" });
  element = h("div", { class: "notices" }, this.#trouble, this.#address, this.#line);
  #words;

  /** @param {() => Words} words */
  constructor(words) {
    this.#words = words;
    this.message = new MessageLine(this.#line, words);
  }

  /**
   * Show or clear the warning. Until a game has loaded, name the address, which may be wrong.
   * @type {(connection: import("../live/connection.js").Connection, hasLoaded: boolean) => void}
   */
  drawTrouble(connection, hasLoaded) {
    const words = this.#words();
    drawTrouble(this.#trouble, connection, words);
    const isInDoubt = connection.trouble === "offline" && !hasLoaded;
    this.#address.textContent = isInDoubt
      ? words.t("element.no_answer", { url: connection.url })
      : "";
  }

  clear() {
    this.message.warn("");
  }
}
