// Asking for a rematch, and answering an offer of one.

import { get, remove } from "../api.js";
import { wakePolls } from "../live/polling-tab.js";
import { postAndSaveToken } from "../saved/pending.js";
import { playableSeats } from "../saved/seats.js";
import { links } from "../ui/links.js";
import { button, linkButton } from "../ui/parts.js";
import { listNames } from "../words/names.js";
import { joinSentences, t } from "../words/words.js";
import { takeSeat } from "./take-seat.js";

const MAX_OFFERS = 3;

export class Rematch {
  /** @type {Api.Game | null} The new game. The old one is not told when it lapses or is left. */
  #offeredGame = null;
  #offerCount = 0;

  /**
   * @param {string | undefined} token
   * @param {AbortSignal} signal
   */
  constructor(token, signal) {
    this.token = token;
    this.signal = signal;
  }

  /**
   * It is called every few seconds, so a failure can wait for the next time.
   * @param {Api.Update} update
   */
  async refresh({ events, game: { rematch: id } }) {
    this.#offerCount += events.filter(({ type }) => type === "rematch").length;
    if (!id || (this.#offeredGame?.id === id && this.#offeredGame.result)) return;
    const request = { path: { id }, signal: this.signal, noRetry: true };
    this.#offeredGame = await get("/v1/games/{id}", request).catch(() => this.#offeredGame);
  }

  /**
   * What to say and which buttons to show. `awaitsYou` is for an offer that needs an answer.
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
      if (this.#offerCount >= MAX_OFFERS) return { message: t("problem.game_over.no_more_offers") };
      return {
        message: joinSentences(isCalledOff && t("rematch.off"), unratedNote),
        buttons: [button(t("rematch.ask"), () => this.#join(game, { again: true }), "primary")],
      };
    }
    if (you === null || offered.seats.some(({ seat }) => seat === you)) {
      return { buttons: [linkButton(t("rematch.go"), links.game(offered.id, you), "primary")] };
    }
    // They keep their seats, and are called what they were called in this game.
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
   * Those who share this device go into the rematch together.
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
    await remove("/v1/games/{id}/rematch", {
      path: { id },
      token: this.token,
      signal: this.signal,
    });
    wakePolls.fire();
  }
}
