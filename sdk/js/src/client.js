/** @file This module defines the client. */

import { Operations } from "./operations.js";
import { Transport } from "./transport.js";

/** @import { ClientOptions } from "./transport.js" */

/** A Quatro is a client for one service, with one token or none. */
export class Quatro extends Operations {
  #transport;

  /**
   * @param {string | URL} url The service's address. In a browser, it may be relative to the page.
   * @param {ClientOptions} [options]
   */
  constructor(url, options = {}) {
    const transport = new Transport(url, options);
    super(transport);
    this.#transport = transport;
    /**
     * The service's address, with no slash at its end.
     * @readonly
     */
    this.url = transport.url;
  }

  /**
   * Return a client with another token, and with this one's options unless you give others.
   * @param {string | null | undefined} token A registered player's Seating has null, which keeps
   *   the present token.
   * @param {Omit<ClientOptions, "token">} [options]
   * @returns {Quatro}
   */
  withToken(token, options = {}) {
    const own = this.#transport.options;
    const client = new Quatro(this.url, { ...own, ...options, token: token ?? own.token });
    client.#transport.contact = this.#transport.contact;
    return client;
  }

  /** Return `Date.now()` by the service's clock, which is the one that deadlines go by. */
  serverTime() {
    return Date.now() + this.#transport.contact.clockOffsetMs;
  }
}
