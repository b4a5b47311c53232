/** @file This module asks for a rematch, and answers an offer of one. */

import { joinSentences } from "../../sdk/src/words/words.js";
import { api } from "../api.js";
import { offerAwaiting } from "../live/rematch-offers.js";
import { watchedGames } from "../live/watched-games.js";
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
   * Each game that has been offered, oldest first, with the seat that declined it if one has.
   * @type {Map<string, number | null>}
   */
  #offers = new Map();

  /**
   * @param {string | undefined} token
   * @param {AbortSignal} signal
   */
  constructor(token, signal) {
    this.token = token;
    this.signal = signal;
  }

  /**
   * Take note of the offers and the declines among the finished game's events.
   * @param {Api.Event[]} events
   */
  noteEvents(events) {
    for (const event of events) {
      if (event.type === "rematch") this.#offers.set(event.game, null);
      if (event.type === "rematch_declined") this.#offers.set(this.#lastOffer, event.seat);
    }
  }

  get #lastOffer() {
    return [...this.#offers.keys()].at(-1) ?? "";
  }

  /**
   * Return a sentence on who else declined an offer, by default the last, if anyone did.
   * @type {(game: Api.Game, offeredId?: string) => string | undefined}
   */
  describeDecline({ seats, you }, offeredId = this.#lastOffer) {
    const seat = this.#offers.get(offeredId) ?? you;
    if (seat === you || seat === null) return;
    return t("rematch.declined", { name: listNames([seats[seat]], seats) });
  }

  /**
   * Return the message and the buttons to show. `awaitsYou` is true if an offer needs the viewer's
   * answer.
   * @type {(game: Api.Game) => {message?: string, buttons?: HTMLElement[], awaitsYou?: boolean}}
   */
  choices(game) {
    const { you, tournament, result, rematch } = game;
    // The old game is not told when its rematch lapses or is left, so that is watched too.
    const offered = watchedGames.rematchOf(game);
    if (tournament || result?.reason === "abandoned" || (rematch && !offered)) return {};
    const unratedNote = game.rated && t("rematch.not_rated");
    const isCalledOff = offered?.result?.reason === "abandoned";
    if (!offered || isCalledOff) {
      if (you === null) return {};
      if (this.#offers.size >= MAX_OFFERS)
        return { message: t("problem.game_over.no_more_offers") };
      return {
        message: joinSentences(
          isCalledOff ? t("rematch.off") : this.describeDecline(game),
          unratedNote,
        ),
        buttons: [button(t("rematch.ask"), () => this.#join(game, { again: true }), "primary")],
      };
    }
    const offer = offerAwaiting(game);
    if (!offer) {
      return { buttons: [linkButton(t("rematch.go"), links.game(offered.id, you), "primary")] };
    }
    return {
      message: joinSentences(t("rematch.offered", offer.askers), unratedNote),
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
  }
}
