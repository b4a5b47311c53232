/**
 * @file This module keeps games up to date while they are not on the screen, and the rematches that
 * they offer. They share the one batch request of the game that is on it.
 */

import { Interrupt } from "../../sdk/src/pause.js";
import { connection } from "../api.js";
import { isSolo } from "../saved/seats.js";

/**
 * @typedef {object} Watched A Watched game is one game, as one token sees it.
 * @property {string} id
 * @property {string | undefined} token
 * @property {Api.Game} [game] It is missing until the game has been read.
 * @property {unknown} [error] The refusal that ended the watch, if one did.
 * @property {Promise<void>} loaded This resolves once there is a game or an error.
 * @property {AbortController} stopper
 */

/**
 * Beyond these, the oldest games are only read. Each may add a rematch, and with more than 200 in
 * all the request could not wait, so the game on the screen would lag.
 */
const MAX_FOLLOWED = { unfinished: 90, finished: 50 };

/**
 * WatchedGames follows each game until nothing more can come of it. It fires "change" at any news.
 */
class WatchedGames extends EventTarget {
  /** @type {Map<string, Watched>} */
  #all = new Map();
  /** This fires at any news too, for those who wait for it. */
  news = new Interrupt();

  /** The games that have been asked for with a token. */
  get own() {
    return [...this.#all.values()].filter(({ token }) => token);
  }

  /**
   * Return a game as this token sees it, and begin to follow it if no one has yet.
   *
   * Without a token, the game is an offer of a rematch, and is followed only while it waits.
   * @type {(id: string, token?: string) => Watched}
   */
  watch(id, token) {
    const key = `${id} ${token}`;
    const known = this.#all.get(key);
    if (known) return known;
    /** @type {Watched} */
    const watched = { id, token, stopper: new AbortController(), loaded: Promise.resolve() };
    this.#all.set(key, watched);
    watched.loaded = new Promise((resolve) => this.#follow(watched, resolve));
    return watched;
  }

  /**
   * Return the rematch that a game offers, or undefined if it has none or that is not read yet.
   * @param {Api.Game} game
   */
  rematchOf({ rematch }) {
    return rematch ? this.watch(rematch).game : undefined;
  }

  /**
   * Return true if the game is over, and no one elsewhere can offer its viewer a rematch any more.
   * @param {Api.Game} game
   */
  isSettled(game) {
    if (!game.result) return false;
    if (game.you === null || game.tournament || game.result.reason === "abandoned") return true;
    if (isSolo(game)) return true;
    return Boolean(this.rematchOf(game)?.round);
  }

  /**
   * Stop following every game whose token is not one of these.
   * @param {Set<string | undefined>} tokens
   */
  keepOnly(tokens) {
    for (const [key, { token, stopper }] of this.#all) {
      if (!token || tokens.has(token)) continue;
      stopper.abort();
      this.#all.delete(key);
    }
  }

  /** @type {(watched: Watched, onLoad: () => void) => Promise<void>} */
  async #follow(watched, onLoad) {
    const { id, token, stopper } = watched;
    /** @param {Api.Update} update */
    const onUpdate = ({ game }) => {
      watched.game = game;
      if (token ? this.isSettled(game) : game.status !== "waiting") stopper.abort();
      else this.#dropSurplus(game);
      onLoad();
      this.#announce();
    };
    try {
      await connection.feed.follow({
        id,
        token,
        onUpdate,
        signal: stopper.signal,
        isBackground: true,
      });
    } catch (error) {
      watched.error = error;
      this.#announce();
    }
    stopper.abort();
    onLoad();
  }

  /**
   * Stop following the oldest game, if too many are followed that are as finished as this one.
   * @param {Api.Game} game
   */
  #dropSurplus({ result }) {
    const alike = this.own.filter(
      ({ game, stopper }) => game && !stopper.signal.aborted && !game.result === !result,
    );
    if (alike.length <= MAX_FOLLOWED[result ? "finished" : "unfinished"]) return;
    /** @param {Watched} watched */
    const createdAt = ({ game }) => Date.parse(game?.created_at ?? "");
    alike.sort((one, other) => createdAt(one) - createdAt(other))[0].stopper.abort();
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
    this.news.fire();
  }
}

export const watchedGames = new WatchedGames();
