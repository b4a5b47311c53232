// The cards that call a player to a game: one that has started, or a challenge.

import { post } from "../api.js";
import { me } from "../saved/account.js";
import { drawCard } from "../ui/cards.js";
import { go, here, links } from "../ui/links.js";
import { button, linkButton } from "../ui/parts.js";
import { isolated, namesOf } from "../words/names.js";
import { gameTerms } from "../words/terms.js";
import { t } from "../words/words.js";

/** @import { Card } from "../ui/cards.js" */

const SLOW = 3601; // any turn of more than an hour, or with no clock

/** @param {Api.Game} game */
const paceOf = ({ options }) => Math.min(options.turn_seconds ?? SLOW, SLOW);

/** @param {Api.Game} game */
export const isUrgent = (game) => paceOf(game) < SLOW;

/** @param {Api.Game} game */
const keyOf = ({ status, id }) => `${status}:${id}`;

class Calls {
  /** @type {Api.Game[]} A short clock first. Then a challenge, which lapses, and a slow game. */
  #open = [];
  /** @type {Set<string>} */
  #dismissed = new Set();

  constructor() {
    addEventListener("hashchange", () => {
      // A running clock is not to be forgotten.
      for (const game of this.#urgent) this.#dismissed.delete(keyOf(game));
    });
  }

  get #urgent() {
    return this.#open.filter((game) => game.status === "playing" && isUrgent(game));
  }

  /** The game on the screen, if its clock leaves the player no time for anything else. */
  get onTheClock() {
    return this.#urgent.find(({ id }) => id === here().subject);
  }

  clear() {
    this.#open = [];
    this.#dismissed.clear();
    drawCard();
  }

  /** @param {{invitations: Api.Game[], playing: Api.Game[], started: Api.Game[]}} now */
  update({ invitations, playing, started }) {
    const called = new Set([...this.#open, ...started].map(keyOf));
    const games = playing.filter((game) => called.has(keyOf(game))).reverse();
    this.#open = [
      ...games.filter(isUrgent).sort((one, other) => paceOf(one) - paceOf(other)),
      ...invitations.toReversed(),
      ...games.filter((game) => !isUrgent(game)),
    ];
    drawCard();
  }

  /** @param {Api.Game} game */
  #dismiss(game) {
    this.#dismissed.add(keyOf(game));
    drawCard();
  }

  /** @type {() => Card | undefined} */
  card() {
    // Whoever is on a card's own screen has no more need of it.
    const visited = this.#open.find(({ id }) => id === here().subject);
    if (visited) this.#dismissed.add(keyOf(visited));
    // An opponent could otherwise send challenges to distract a player who is on the clock.
    const allowed = this.onTheClock ? this.#urgent : this.#open;
    const game = allowed.find((each) => !this.#dismissed.has(keyOf(each)));
    if (!game) return;
    const card = game.status === "waiting" ? this.#challenge(game) : started(game);
    const later = button(t("inbox.later"), () => this.#dismiss(game));
    return { ...card, key: keyOf(game), buttons: [...card.buttons, later] };
  }

  /** @param {Api.Game} game */
  #challenge(game) {
    const request = { path: { id: game.id }, token: me()?.token };
    const accept = async () =>
      go(links.game(game.id, (await post("/v1/games/{id}/seats", request)).seat));
    const decline = async () => {
      await post("/v1/games/{id}/decline", request);
      this.#dismiss(game);
    };
    return {
      text: t("challenge.from", { name: isolated(game.seats[0].name) }),
      detail: gameTerms(game),
      buttons: [button(t("accept"), accept, "primary"), button(t("decline"), decline)],
    };
  }
}

/** @param {Api.Game} game */
function started({ id, seats, you, tournament, options }) {
  const others = seats.filter(({ seat }) => seat !== you);
  const timed = tournament ? "inbox.started.tournament" : "inbox.started.timed";
  return {
    text: t(options.turn_seconds ? timed : "inbox.started", { names: namesOf(others, seats) }),
    buttons: [linkButton(t("inbox.go"), links.game(id, you), "primary")],
  };
}

export const calls = new Calls();
