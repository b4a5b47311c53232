// What can be done once a game is over: a rematch, the replay, or something else.

import { h, setChildrenIfChanged, setText } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { linkButton, row } from "../ui/parts.js";
import { joinSentences, t } from "../words/words.js";
import { Consequence } from "./consequence.js";
import { Rematch } from "./rematch.js";

export class GameOverPanel {
  #message = h("p", { role: "status" });
  #buttons = row();
  element = h("div", { class: "ending" }, this.#message, this.#buttons);
  #consequence = new Consequence();

  /** @param {import("./view.js").GameView} view */
  constructor(view) {
    this.view = view;
    this.rematch = new Rematch(view.token, view.signal);
  }

  /** @param {Api.Update} update */
  async refresh(update) {
    const consequenceLoaded = this.#consequence.refresh(update.game, this.view.signal);
    await Promise.allSettled([this.rematch.refresh(update), consequenceLoaded]);
    this.draw();
  }

  draw() {
    const { game } = this.view;
    const { message, buttons = [] } = this.rematch.choices(game);
    setText(this.#message, joinSentences(this.#consequence.text, message));
    setChildrenIfChanged(
      this.#buttons,
      [game.rematch, buttons.map((each) => each.textContent)],
      () => [
        buttons,
        game.round !== null && linkButton(t("replay.button"), links.replay(game.id)),
        onwardLinks(game, buttons.length ? "" : "primary"),
      ],
    );
  }
}

/** @type {(game: Api.Game, className: string) => (HTMLElement | false | null | "")[]} */
function onwardLinks({ tournament, rematch_of, round }, className) {
  if (tournament)
    return [linkButton(t("game.to_tournament"), links.tournament(tournament), className)];
  const back =
    rematch_of && round === null && linkButton(t("rematch.last_game"), links.game(rematch_of));
  return [back, linkButton(t("new_game"), links.home, className)];
}
