// Asking for a rematch, and answering an offer of one.

import { get, remove } from "../api.js";
import { wake } from "../live/line.js";
import { postSurely } from "../saved/pending.js";
import { playableSeats } from "../saved/seats.js";
import { links } from "../ui/links.js";
import { button, linkButton } from "../ui/parts.js";
import { namesOf } from "../words/names.js";
import { sentences, t } from "../words/words.js";
import { sit } from "./sit.js";

const MOST_OFFERS = 3;

export class Rematch {
  /** @type {Api.Game | null} The new game. The old one is not told when it lapses or is left. */
  #offered = null;
  #offers = 0;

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
    this.#offers += events.filter(({ type }) => type === "rematch").length;
    if (!id || (this.#offered?.id === id && this.#offered.result)) return;
    const request = { path: { id }, signal: this.signal, once: true };
    this.#offered = await get("/v1/games/{id}", request).catch(() => this.#offered);
  }

  /**
   * What to say and which buttons to show. `awaitsYou` is for an offer that needs an answer.
   * @type {(game: Api.Game) => {news?: string, buttons?: HTMLElement[], awaitsYou?: boolean}}
   */
  choices(game) {
    const { you, tournament, result, rematch, seats } = game;
    const offered = this.#offered?.id === rematch ? this.#offered : null;
    if (tournament || result?.reason === "abandoned" || (rematch && !offered)) return {};
    const unrated = game.rated && t("rematch.not_rated");
    const isOff = offered?.result?.reason === "abandoned";
    if (!offered || isOff) {
      if (you === null) return {};
      if (this.#offers >= MOST_OFFERS) return { news: t("problem.game_over.no_more_offers") };
      return {
        news: sentences(isOff && t("rematch.off"), unrated),
        buttons: [button(t("rematch.ask"), () => this.#ask(game, { again: true }), "primary")],
      };
    }
    if (you === null || offered.seats.some(({ seat }) => seat === you)) {
      return { buttons: [linkButton(t("rematch.go"), links.game(offered.id, you), "primary")] };
    }
    // They keep their seats, and are called what they were called in this game.
    const askers = offered.seats.filter(({ bot }) => !bot).map(({ seat }) => seats[seat]);
    const offer = t("rematch.offered", { names: namesOf(askers, seats), count: askers.length });
    return {
      news: sentences(offer, unrated),
      buttons: [
        button(t("accept"), () => this.#ask(game, { again: false }), "primary"),
        button(t("decline"), () => this.#decline(game)),
      ],
      awaitsYou: true,
    };
  }

  /**
   * Those who share this device go into the rematch together.
   * @type {(game: Api.Game, body: {again: boolean}) => Promise<void>}
   */
  async #ask(game, body) {
    const path = { id: game.id };
    for (const { token } of playableSeats(game).filter(({ seat }) => seat !== game.you)) {
      await postSurely("/v1/games/{id}/rematch", { path, body, token });
    }
    await sit("/v1/games/{id}/rematch", { path, body, token: this.token }, this.signal);
  }

  /** @param {Api.Game} game */
  async #decline({ id }) {
    await remove("/v1/games/{id}/rematch", {
      path: { id },
      token: this.token,
      signal: this.signal,
    });
    wake.ring();
  }
}
