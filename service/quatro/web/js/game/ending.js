// What can be done once a game is over: a rematch, the replay, or something else.

import { h, refill, setText } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { linkButton, row } from "../ui/parts.js";
import { sentences, t } from "../words/words.js";
import { Aftermath } from "./aftermath.js";
import { Rematch } from "./rematch.js";

export class Ending {
  #news = h("p", { role: "status" });
  #buttons = row();
  element = h("div", { class: "ending" }, this.#news, this.#buttons);
  #aftermath = new Aftermath();

  /** @param {import("./view.js").GameView} view */
  constructor(view) {
    this.view = view;
    this.rematch = new Rematch(view.token, view.signal);
  }

  /** @param {Api.Update} update */
  async refresh(update) {
    const looking = this.#aftermath.look(update.game, this.view.signal);
    await Promise.allSettled([this.rematch.refresh(update), looking]);
    this.draw();
  }

  draw() {
    const { game } = this.view;
    const { news, buttons = [] } = this.rematch.choices(game);
    setText(this.#news, sentences(this.#aftermath.text, news));
    refill(this.#buttons, [game.rematch, buttons.map((each) => each.textContent)], () => [
      buttons,
      game.round !== null && linkButton(t("replay.button"), links.replay(game.id)),
      waysOn(game, buttons.length ? "" : "primary"),
    ]);
  }
}

/** @type {(game: Api.Game, kind: string) => (HTMLElement | false | null | "")[]} */
function waysOn({ tournament, rematch_of, round }, kind) {
  if (tournament) return [linkButton(t("game.to_tournament"), links.tournament(tournament), kind)];
  const back =
    rematch_of && round === null && linkButton(t("rematch.last_game"), links.game(rematch_of));
  return [back, linkButton(t("new_game"), links.home, kind)];
}
