// The card in a corner of the page that calls a player to a game. One shows at a time.

import { post } from "../api.js";
import { postSurely } from "../saved/pending.js";
import { me } from "../saved/account.js";
import { h, refill } from "../ui/dom.js";
import { go, here, links } from "../ui/links.js";
import { button, linkButton, row } from "../ui/parts.js";
import { isolated, namesOf } from "../words/names.js";
import { gameTerms } from "../words/terms.js";
import { language, t } from "../words/words.js";

/**
 * @typedef {{kind: "invitation" | "started", game: Api.Game} |
 *   {kind: "tournament", tournament: Api.Tournament}} Card
 */

// A challenge lapses, a slow game waits, and results stay.
const ORDER = ["invitation", "started", "tournament"];
const SLOW = 3601; // any turn of more than an hour, or with no clock

/** @param {Api.Game} game */
const paceOf = ({ options }) => Math.min(options.turn_seconds ?? SLOW, SLOW);

/** @param {Api.Game} game */
export const isUrgent = (game) => paceOf(game) < SLOW;

/** @param {Card} card */
const clockOf = (card) => (card.kind === "started" ? paceOf(card.game) : SLOW);

/** @type {(one: Card, other: Card) => number} */
const byUrgency = (one, other) =>
  clockOf(one) - clockOf(other) || ORDER.indexOf(one.kind) - ORDER.indexOf(other.kind);

class Cards {
  #element = /** @type {HTMLElement} */ (document.querySelector("#card"));
  /** @type {Map<string, Card>} By the id of the game or the tournament. */
  #open = new Map();
  /** @type {Set<string>} Of the form kind:id. */
  #dismissed = new Set();
  /** @type {string[]} The player's games that cannot wait. */
  #urgent = [];

  constructor() {
    addEventListener("hashchange", () => {
      // A running clock is not to be forgotten.
      for (const id of this.#urgent) this.#dismissed.delete(`started:${id}`);
      this.#draw();
    });
  }

  clear() {
    this.#open.clear();
    this.#dismissed.clear();
    this.#draw();
  }

  /** @param {{invitations: Api.Game[], playing: Api.Game[], started: Api.Game[]}} now */
  update({ invitations, playing, started }) {
    for (const [id, { kind }] of this.#open) {
      const among = kind === "invitation" ? invitations : playing;
      if (kind !== "tournament" && !among.some((game) => game.id === id)) this.#open.delete(id);
    }
    this.#urgent = playing.filter(isUrgent).map(({ id }) => id);
    for (const game of started) this.#open.set(game.id, { kind: "started", game });
    for (const game of invitations.toReversed()) {
      this.#open.set(game.id, { kind: "invitation", game });
    }
    this.#draw();
  }

  /** @param {Api.Tournament} tournament */
  addTournament(tournament) {
    this.#open.set(tournament.id, { kind: "tournament", tournament });
    this.#draw();
  }

  /** @type {(kind: string, id: string) => void} */
  #dismiss(kind, id) {
    this.#dismissed.add(`${kind}:${id}`);
    this.#draw();
  }

  #draw() {
    // Whoever is on a card's own screen has no more need of it.
    const { subject } = here();
    const visited = this.#open.get(subject);
    if (visited) this.#dismissed.add(`${visited.kind}:${subject}`);
    // An opponent could otherwise send challenges to distract a player who is on the clock.
    const isOnTheClock = this.#urgent.includes(subject);
    const waiting = [...this.#open]
      .filter(([id, { kind }]) => !this.#dismissed.has(`${kind}:${id}`))
      .filter(([id]) => !isOnTheClock || this.#urgent.includes(id))
      .sort(([, one], [, other]) => byUrgency(one, other));
    const [id, card] = waiting[0] ?? [];
    refill(this.#element, [id, card?.kind, language], () => id && card && this.#contents(id, card));
  }

  /** @type {(id: string, card: Card) => HTMLElement[]} */
  #contents(id, card) {
    const later = button(t("inbox.later"), () => this.#dismiss(card.kind, id));
    if (card.kind === "tournament") {
      const results = linkButton(t("inbox.see_results"), links.tournament(id), "primary");
      const { name, status } = card.tournament;
      const key = status === "cancelled" ? "inbox.tournament_cancelled" : "inbox.tournament_over";
      return [h("p", {}, t(key, { name: isolated(name) })), row(results, later)];
    }
    const { game } = card;
    if (card.kind === "started") {
      const names = namesOf(
        game.seats.filter(({ seat }) => seat !== game.you),
        game.seats,
      );
      const play = linkButton(t("inbox.go"), links.game(id, game.you), "primary");
      const timed = game.tournament ? "inbox.started.tournament" : "inbox.started.timed";
      const key = game.options.turn_seconds ? timed : "inbox.started";
      return [h("p", {}, t(key, { names })), row(play, later)];
    }
    const request = { path: { id }, token: me()?.token };
    const accept = async () =>
      go(links.game(id, (await postSurely("/v1/games/{id}/seats", request)).seat));
    const decline = async () => {
      this.#dismiss(card.kind, id);
      await post("/v1/games/{id}/decline", request);
    };
    const from = t("challenge.from", { name: isolated(game.seats[0].name) });
    return [
      h("p", {}, h("strong", {}, from), h("small", {}, gameTerms(game))),
      row(button(t("accept"), accept, "primary"), button(t("decline"), decline), later),
    ];
  }
}

export const cards = new Cards();
