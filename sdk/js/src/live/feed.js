/**
 * @file This module follows any number of games with one batch request.
 *
 * A stream or a long poll for each game would soon take all of a browser's six connections to the
 * service, and then no move could be sent.
 */

import { QuatroError } from "../errors.js";
import { Interrupt, pause } from "../pause.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Connection, PollOptions } from "./connection.js"
 *
 * @typedef {object} Subscription
 * @property {string} id
 * @property {string | null | undefined} token
 * @property {AbortSignal} signal
 * @property {(update: Api.Update, isFromStart: boolean) => void} onUpdate The first Update has all
 *   the game's events, and so does the first after a failover has taken moves back.
 * @property {boolean} [isBackground] True for a game that is not on the screen. Its first Update
 *   has no events, and a failure to read it is not shown as trouble.
 *
 * @typedef {Subscription & {version: number, end: (error?: unknown) => void}} Follower
 */

/** The service takes no more entries than this in one request. */
const MAX_ENTRIES = 200;
/** A game that the service fails to read is left out this long, or no request could wait. */
const REST_SECONDS = 4;

/** A GameFeed gives each of its followers the Updates of one game. */
export class GameFeed {
  /** @type {Set<Follower>} */
  #followers = new Set();
  /** This fires when the request under way no longer lists the right games. */
  #changed = new Interrupt();
  #isRunning = false;
  #connection;

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
  }

  /**
   * Follow a game until the signal aborts or the game is abandoned. A refusal is thrown.
   * @type {(subscription: Subscription) => Promise<void>}
   */
  follow(subscription) {
    const { signal } = subscription;
    return new Promise((resolve, reject) => {
      if (signal.aborted) return resolve();
      const stop = () => follower.end();
      /** @type {Follower} */
      const follower = {
        ...subscription,
        version: 0,
        end: (error) => {
          signal.removeEventListener("abort", stop);
          this.#followers.delete(follower);
          this.#changed.fire();
          if (error) reject(error);
          else resolve();
        },
      };
      signal.addEventListener("abort", stop);
      this.#add(follower);
    });
  }

  /** @param {Follower} follower */
  #add(follower) {
    this.#followers.add(follower);
    this.#changed.fire();
    if (!this.#isRunning) this.#run();
  }

  /** Ask for news again and again, for as long as there is a follower. */
  async #run() {
    this.#isRunning = true;
    // This lets the followers that come together share their first request.
    await null;
    while (this.#followers.size) {
      const [followers, { signal }] = [[...this.#followers], this.#changed];
      try {
        await this.#poll(followers, signal);
      } catch (error) {
        if (!signal.aborted) for (const follower of followers) follower.end(error);
      }
    }
    this.#isRunning = false;
  }

  /**
   * Wait for these followers' next news, and deliver it.
   * @type {(followers: Follower[], signal: AbortSignal) => Promise<void>}
   */
  async #poll(followers, signal) {
    const unread = followers.filter(({ version }) => version === 0);
    if (unread.length) {
      // A game on the screen comes first, and only such a game needs its past events.
      const onScreen = unread.filter(({ isBackground }) => !isBackground);
      return this.#askInParts(onScreen.length ? onScreen : unread, signal);
    }
    if (followers.length <= MAX_ENTRIES) {
      return this.#connection.pollOnce((options) => this.#ask(followers, options), signal);
    }
    await pause(1, signal);
    await this.#askInParts(followers, signal);
  }

  /**
   * Ask for these followers' news without waiting, in as many requests as they need.
   * @type {(followers: Follower[], signal: AbortSignal) => Promise<void>}
   */
  async #askInParts(followers, signal) {
    for (let start = 0; start < followers.length; start += MAX_ENTRIES) {
      await this.#ask(followers.slice(start, start + MAX_ENTRIES), { signal });
    }
  }

  /**
   * Make one batch request, and give each item to its follower.
   * @type {(followers: Follower[], options: PollOptions) => Promise<void>}
   */
  async #ask(followers, options) {
    const games = followers.map(({ id, token, version }) => ({ id, token, version }));
    const events = followers.some(({ isBackground }) => !isBackground);
    const { items } = await this.#connection.client().games.batch({ games, events, ...options });
    for (const item of items) {
      const follower = followers[item.index];
      try {
        if (this.#followers.has(follower)) this.#deliver(follower, item);
      } catch (error) {
        follower.end(error);
      }
    }
  }

  /** @type {(follower: Follower, item: Api.BatchItem) => void} */
  #deliver(follower, { game, events, problem }) {
    if (game && game.version < follower.version) {
      // A failover took moves back, so the game is read again from its start.
      follower.version = 0;
    } else if (problem) {
      this.#onProblem(follower, new QuatroError(problem));
    } else if (game) {
      const isFromStart = follower.version === 0;
      follower.version = game.version;
      follower.onUpdate({ events: events ?? [], game }, isFromStart);
      // An abandoned game has no rematch, so nothing more can happen in it.
      if (game.result?.reason === "abandoned") follower.end();
    }
  }

  /** @type {(follower: Follower, error: QuatroError) => void} */
  #onProblem(follower, error) {
    // The answer had no room for this game's events, and the next one will have.
    if (error.code === "too_large") return;
    this.#connection.reportIfRefused(follower.token, error);
    if (error.isFinal) follower.end(error);
    else this.#rest(follower, Math.max(REST_SECONDS, error.retryAfter));
  }

  /**
   * Leave a follower out of the requests for a while, and show that as trouble.
   * @type {(follower: Follower, seconds: number) => Promise<void>}
   */
  async #rest(follower, seconds) {
    this.#followers.delete(follower);
    if (!follower.isBackground) this.#connection.setTrouble(follower, "failing");
    await this.#connection.pauseBeforeRetry(seconds, follower.signal);
    this.#connection.setTrouble(follower, null);
    if (!follower.signal.aborted) this.#add(follower);
  }
}
