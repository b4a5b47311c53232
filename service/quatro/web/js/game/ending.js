// What can be done once a game is over: a rematch, the replay, or something else.

import { get, remove } from "../api.js";
import { wake } from "../live/line.js";
import { postSurely } from "../saved/pending.js";
import { playableSeats } from "../saved/seats.js";
import { h, refill, setText } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { button, linkButton, row } from "../ui/parts.js";
import { namesOf } from "../words/names.js";
import { sentences, t } from "../words/words.js";
import { Aftermath } from "./aftermath.js";
import { sit } from "./sit.js";

export class Ending {
  #news = h("p", { role: "status" });
  #buttons = row();
  element = h("div", { class: "ending" }, this.#news, this.#buttons);
  /** @type {Api.Game | null} The rematch. The old game is not told when it lapses or is left. */
  #offered = null;
  #aftermath = new Aftermath();
  /** @type {Api.Game | null} */
  #game = null;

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
   * @param {Api.Game} game
   */
  async refresh(game) {
    this.#game = game;
    await Promise.allSettled([this.#loadOffer(game), this.#aftermath.look(game, this.signal)]);
    this.draw(this.#game);
  }

  /** @param {Api.Game} game */
  draw(game) {
    const offered = this.#offered?.id === game.rematch ? this.#offered : null;
    const { news, buttons } = this.#rematch(game, offered);
    setText(this.#news, sentences(this.#aftermath.text, news));
    refill(this.#buttons, [game.rematch, offered?.version], () => [
      buttons,
      game.round !== null && linkButton(t("replay.button"), links.replay(game.id)),
      this.#wayOn(game),
    ]);
  }

  /** @param {Api.Game} game */
  async #loadOffer({ rematch: id }) {
    if (!id || (this.#offered?.id === id && this.#offered.result)) return;
    this.#offered = await get("/v1/games/{id}", { path: { id }, signal: this.signal, once: true });
  }

  /** @param {Api.Game} game */
  #wayOn({ tournament, rematch_of, round }) {
    if (tournament) {
      return linkButton(t("game.to_tournament"), links.tournament(tournament), "primary");
    }
    const back =
      rematch_of && round === null && linkButton(t("rematch.last_game"), links.game(rematch_of));
    return [back, linkButton(t("new_game"), links.home)];
  }

  /**
   * @type {(game: Api.Game, offered: Api.Game | null) => {news?: string, buttons?: HTMLElement[]}}
   */
  #rematch(game, offered) {
    const { you, tournament, result, rematch } = game;
    if (tournament || result?.reason === "abandoned" || (rematch && !offered)) return {};
    const isOff = offered?.result?.reason === "abandoned";
    if (!offered || isOff) {
      const ask = button(t("rematch.ask"), () => this.#ask(game, { again: true }), "primary");
      return { news: isOff ? t("rematch.off") : "", buttons: you === null ? [] : [ask] };
    }
    if (you === null || offered.seats.some(({ seat }) => seat === you)) {
      return { buttons: [linkButton(t("rematch.go"), links.game(offered.id, you), "primary")] };
    }
    const askers = offered.seats.filter(({ bot }) => !bot);
    return {
      news: t("rematch.offered", { names: namesOf(askers), count: askers.length }),
      buttons: [
        button(t("accept"), () => this.#ask(game, { again: false }), "primary"),
        button(t("decline"), () => this.#decline(game)),
      ],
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
