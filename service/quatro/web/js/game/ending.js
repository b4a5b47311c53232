/** @file This module shows what can be done once a game is over. */

import { h, setChildrenIfChanged, setText } from "../../sdk/src/ui/dom.js";
import { joinSentences } from "../../sdk/src/words/words.js";
import { watchedGames } from "../live/watched-games.js";
import { links } from "../ui/links.js";
import { linkButton, row } from "../ui/parts.js";
import { t } from "../words/words.js";
import { fetchConsequence } from "./consequence.js";
import { Rematch } from "./rematch.js";

/**
 * A GameOverPanel stands under a finished game's board, with the rating change and buttons for a
 * rematch, the replay and a new game.
 */
export class GameOverPanel {
  #message = h("p", { role: "status" });
  #buttons = row();
  element = h("div", { class: "ending" }, this.#message, this.#buttons);
  #consequence = "";
  /** @type {Api.Game | undefined} */
  #game;

  /**
   * @param {string | undefined} token
   * @param {AbortSignal} signal
   */
  constructor(token, signal) {
    this.signal = signal;
    this.rematch = new Rematch(token, signal);
    watchedGames.addEventListener("change", () => this.#draw(), { signal });
  }

  /**
   * Draw the panel for the finished game, and keep its rematch and its consequence up to date.
   * @param {Api.Update} update
   */
  async onUpdate({ events, game }) {
    const isFirst = !this.#game;
    this.#game = game;
    this.rematch.noteEvents(events);
    this.#draw();
    if (!isFirst) return;
    this.#consequence = await fetchConsequence(game, this.signal);
    this.#draw();
  }

  #draw() {
    const game = this.#game;
    if (!game) return;
    const { message, buttons = [] } = this.rematch.choices(game);
    setText(this.#message, joinSentences(this.#consequence, message));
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
