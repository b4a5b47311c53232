/**
 * @file This module makes the cards that call a player or a guest to a game that has started, or to
 * a challenge.
 */

import { describeGameOptions } from "../../sdk/src/words/options.js";
import { api } from "../api.js";
import { signedInPlayer } from "../saved/account.js";
import { drawCard } from "../ui/cards.js";
import { currentAddress, links, navigate } from "../ui/links.js";
import { button, linkButton } from "../ui/parts.js";
import { hostName, listNames } from "../words/names.js";
import { t, words } from "../words/words.js";

/**
 * @import { Card } from "../ui/cards.js"
 * @typedef {"player" | "guest"} Holder A seat is the signed-in player's, or one of a guest's.
 */

/** Any turn of more than an hour, or with no clock, counts as this long. */
const SLOW_TURN_SECONDS = 3601;

/** @param {Api.Game} game */
const cappedTurnSeconds = ({ options }) =>
  Math.min(options.turn_seconds ?? SLOW_TURN_SECONDS, SLOW_TURN_SECONDS);

/**
 * Return true if the game's turns last an hour or less.
 * @param {Api.Game} game
 */
export const hasShortClock = (game) => cappedTurnSeconds(game) < SLOW_TURN_SECONDS;

/**
 * Return the key of a game's alert. It has the status, so a dismissed challenge alerts again once
 * it starts.
 * @param {Api.Game} game
 */
const alertKey = ({ status, id }) => `${status}:${id}`;

/**
 * GameAlerts keeps the games that need the player's attention, and gives the card for the most
 * urgent.
 */
class GameAlerts {
  /** @type {Record<Holder, Api.Game[]>} */
  #gamesOf = { player: [], guest: [] };
  /** @type {Set<string>} */
  #dismissed = new Set();

  constructor() {
    addEventListener("hashchange", () => {
      // A dismissed game alerts again on the next screen if its short clock is running.
      for (const game of this.#urgentGames) this.#dismissed.delete(alertKey(game));
    });
  }

  /**
   * The games to alert about: those with a short clock, then challenges, which lapse, and then slow
   * games.
   */
  get #games() {
    /** @param {Api.Game} game */
    const rank = (game) =>
      game.status === "waiting" ? SLOW_TURN_SECONDS - 0.5 : cappedTurnSeconds(game);
    return Object.values(this.#gamesOf)
      .flat()
      .sort((one, other) => rank(one) - rank(other));
  }

  get #urgentGames() {
    return this.#games.filter((game) => game.status === "playing" && hasShortClock(game));
  }

  /** The game on the screen, if its clock leaves the player no time for anything else. */
  get urgentGameOnScreen() {
    return this.#urgentGames.find(({ id }) => id === currentAddress().subject);
  }

  /** Remove the alerts of the player who was signed in. */
  clearPlayer() {
    for (const game of this.#gamesOf.player) this.#dismissed.delete(alertKey(game));
    this.update("player", { invitations: [], playing: [], started: [] });
  }

  /**
   * Replace a holder's alerts with the invitations, the `started` games, and earlier ones that are
   * still `playing`.
   * @param {Holder} holder
   * @param {{invitations: Api.Game[], playing: Api.Game[], started: Api.Game[]}} now
   */
  update(holder, { invitations, playing, started }) {
    const alertedKeys = new Set([...this.#gamesOf[holder], ...started].map(alertKey));
    const games = playing.filter((game) => alertedKeys.has(alertKey(game)));
    this.#gamesOf[holder] = [...games, ...invitations].reverse();
    drawCard();
  }

  /** @param {Api.Game} game */
  #dismiss(game) {
    this.#dismissed.add(alertKey(game));
    drawCard();
  }

  /**
   * Return the card of the most urgent alert that is not dismissed, if there is one.
   *
   * This also dismisses the alert for the game that is on the screen.
   * @type {() => Card | undefined}
   */
  nextCard() {
    // Whoever is on a card's own screen has no more need of it.
    const visited = this.#games.find(({ id }) => id === currentAddress().subject);
    if (visited) this.#dismissed.add(alertKey(visited));
    // An opponent could otherwise send challenges to distract a player who is on the clock.
    const allowed = this.urgentGameOnScreen ? this.#urgentGames : this.#games;
    const game = allowed.find((each) => !this.#dismissed.has(alertKey(each)));
    if (!game) return;
    const card = game.status === "waiting" ? this.#challengeCard(game) : startedCard(game);
    const later = button(t("inbox.later"), () => this.#dismiss(game));
    return { ...card, key: alertKey(game), buttons: [...card.buttons, later] };
  }

  /**
   * Return the words of a challenge's card, with its Accept and Decline buttons.
   * @param {Api.Game} game
   */
  #challengeCard(game) {
    const { games } = api(signedInPlayer()?.token);
    const accept = async () => navigate(links.game(game.id, (await games.join(game.id)).seat));
    const decline = async () => {
      await games.decline(game.id);
      this.#dismiss(game);
    };
    return {
      text: t("challenge.from", { name: hostName(game) }),
      detail: describeGameOptions(words, game),
      buttons: [button(t("accept"), accept, "primary"), button(t("decline"), decline)],
    };
  }
}

/** @param {Api.Game} game */
function startedCard({ id, seats, you, tournament, options }) {
  const others = seats.filter(({ seat }) => seat !== you);
  const timed = tournament ? "inbox.started.tournament" : "inbox.started.timed";
  return {
    text: t(options.turn_seconds ? timed : "inbox.started", { names: listNames(others, seats) }),
    buttons: [linkButton(t("inbox.go"), links.game(id, you), "primary")],
  };
}

export const gameAlerts = new GameAlerts();
