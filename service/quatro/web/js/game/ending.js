/** @file This module shows what can be done once a game is over. */

import { h, setChildrenIfChanged, setText } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { linkButton, row } from "../ui/parts.js";
import { joinSentences, t } from "../words/words.js";
import { Consequence } from "./consequence.js";
import { Rematch } from "./rematch.js";

/**
 * A GameOverPanel stands under a finished game's board, with the rating change and buttons for a
 * rematch, the replay and a new game.
 */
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

  /**
   * Ask the service about the rematch and the game's consequence, and then draw the panel again.
   * @param {Api.Update} update
   */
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

/**
 * Return the links that lead away from a finished game: to its tournament, or else to a new game.
 *
 * A rematch that never began also links back to the game before it.
 * @type {(game: Api.Game, className: string) => (HTMLElement | false | null | "")[]}
 */
function onwardLinks({ tournament, rematch_of, round }, className) {
  if (tournament) {
    return [linkButton(t("game.to_tournament"), links.tournament(tournament), className)];
  }
  const back =
    rematch_of && round === null && linkButton(t("rematch.last_game"), links.game(rematch_of));
  return [back, linkButton(t("new_game"), links.home, className)];
}
