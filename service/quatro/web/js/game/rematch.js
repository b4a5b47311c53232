/** @file This module asks for a rematch, and answers an offer of one. */

import { REMATCH_POLL_SECONDS } from "../../sdk/src/live/feed.js";
import { Interrupt } from "../../sdk/src/pause.js";
import { joinSentences } from "../../sdk/src/words/words.js";
import { api, connection } from "../api.js";
import { postAndSaveToken } from "../saved/pending.js";
import { playableSeats } from "../saved/seats.js";
import { links } from "../ui/links.js";
import { button, linkButton } from "../ui/parts.js";
import { listNames } from "../words/names.js";
import { t } from "../words/words.js";
import { takeSeat } from "./take-seat.js";

const MAX_OFFERS = 3;

/**
 * A Rematch follows the offers of a rematch after one game, and gives the buttons to make or answer
 * one.
 */
export class Rematch {
  /**
   * The new game. It is read separately, because the old game is not told when it lapses or is
   * left.
   * @type {Api.Game | null}
   */
  #offeredGame = null;
  /** The ids of all the games that have been offered. */
  #offers = new Set();
  #newerUpdate = new Interrupt();

  /**
   * @param {string | undefined} token
   * @param {AbortSignal} signal
   */
  constructor(token, signal) {
    this.token = token;
    this.signal = signal;
  }

  /**
   * Take note of an Update of the finished game. Until the next one, read the offered game every
   * few seconds, and call `onRefresh` after each read.
   * @type {(update: Api.Update, onRefresh: () => unknown) => Promise<void>}
   */
  async watch({ events, game }, onRefresh) {
    for (const event of events) if (event.type === "rematch") this.#offers.add(event.game);
    this.#newerUpdate.fire();
    const { signal } = this.#newerUpdate;
    while (!signal.aborted) {
      await this.#readOfferedGame(game.rematch);
      if (signal.aborted) return;
      await onRefresh();
      await connection.pauseUntilVisible(REMATCH_POLL_SECONDS, this.signal);
    }
  }

  /**
   * Read the offered game again, unless it is over. A failed read can wait for the next call.
   * @param {string | null} id
   */
  async #readOfferedGame(id) {
    if (!id || (this.#offeredGame?.id === id && this.#offeredGame.result)) return;
    const read = api().games.get(id, { signal: this.signal, retries: 0 });
    this.#offeredGame = await read.catch(() => this.#offeredGame);
  }

  /**
   * Return the message and the buttons to show. `awaitsYou` is true if an offer needs the viewer's
   * answer.
   * @type {(game: Api.Game) => {message?: string, buttons?: HTMLElement[], awaitsYou?: boolean}}
   */
  choices(game) {
    const { you, tournament, result, rematch, seats } = game;
    const offered = this.#offeredGame?.id === rematch ? this.#offeredGame : null;
    if (tournament || result?.reason === "abandoned" || (rematch && !offered)) return {};
    const unratedNote = game.rated && t("rematch.not_rated");
    const isCalledOff = offered?.result?.reason === "abandoned";
    if (!offered || isCalledOff) {
      if (you === null) return {};
      if (this.#offers.size >= MAX_OFFERS)
        return { message: t("problem.game_over.no_more_offers") };
      return {
        message: joinSentences(isCalledOff && t("rematch.off"), unratedNote),
        buttons: [button(t("rematch.ask"), () => this.#join(game, { again: true }), "primary")],
      };
    }
    if (you === null || offered.seats.some(({ seat }) => seat === you)) {
      return { buttons: [linkButton(t("rematch.go"), links.game(offered.id, you), "primary")] };
    }
    // Players keep their seats in a rematch, so each is named as in the finished game.
    const askers = offered.seats.filter(({ bot }) => !bot).map(({ seat }) => seats[seat]);
    const offer = t("rematch.offered", { names: listNames(askers, seats), count: askers.length });
    return {
      message: joinSentences(offer, unratedNote),
      buttons: [
        button(t("accept"), () => this.#join(game, { again: false }), "primary"),
        button(t("decline"), () => this.#decline(game)),
      ],
      awaitsYou: true,
    };
  }

  /**
   * Offer or accept the rematch for every seat on this device, and go to the new game.
   * @type {(game: Api.Game, body: {again: boolean}) => Promise<void>}
   */
  async #join(game, body) {
    const path = { id: game.id };
    for (const { token } of playableSeats(game).filter(({ seat }) => seat !== game.you)) {
      await postAndSaveToken("/v1/games/{id}/rematch", { path, body, token });
    }
    await takeSeat("/v1/games/{id}/rematch", { path, body, token: this.token }, this.signal);
  }

  /** @param {Api.Game} game */
  async #decline({ id }) {
    await api(this.token).games.declineRematch(id, { signal: this.signal });
    connection.tab.wake.fire();
  }
}
