/** @file This module follows one game for an element, and shows the game or why it cannot. */

import { GameView } from "../game/view.js";
import { isProblem } from "../live/connection.js";
import { checkToken, pathSegment } from "../request.js";
import { h, setChildren } from "../ui/dom.js";
import { guardGestures } from "../ui/gestures.js";
import { explain } from "../words/refusals.js";
import { defaultServiceUrl, sharedConnection } from "./connections.js";
import { wordsFor } from "./language.js";
import { Notices } from "./notices.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Site } from "../game/site.js"
 * @import { Connection } from "../live/connection.js"
 * @import { QuatroGame, Settings } from "./quatro-game.js"
 */

/** A GameSession lasts for as long as its element is in the page with one game, token and URL. */
export class GameSession {
  #closer = new AbortController();
  #viewCloser = new AbortController();
  /** A click anywhere on it gives it the focus, and so the keys. */
  #frame = h("div", { class: "frame", part: "frame", tabindex: -1 });
  #notices = new Notices(() => this.#words);
  /**
   * All the events so far and the newest game, from which the view is built in another language.
   * @type {Api.Update | undefined}
   */
  #history;
  /** @type {Connection | undefined} */
  #connection;
  /** @type {GameView | undefined} */
  #view;
  /** @type {unknown} */
  #error;
  #hasFinished = false;
  #element;
  #words;

  /**
   * @param {QuatroGame} element
   * @param {ShadowRoot} root
   * @param {Settings} settings
   */
  constructor(element, root, settings) {
    this.#element = element;
    this.#words = element.site?.words ?? wordsFor(element);
    this.settings = settings;
    root.replaceChildren(this.#frame);
    guardGestures(this.#frame);
    this.#draw();
    this.#follow().catch((error) => this.#fail(error));
  }

  /** Stop all the session's requests, timers and listeners, and take its game off the page. */
  close() {
    this.#closer.abort();
    this.#viewCloser.abort();
    this.#notices.clear();
    this.#frame.remove();
  }

  /** Draw everything again if the element's language has changed. */
  updateLanguage() {
    const words = this.#element.site?.words ?? wordsFor(this.#element);
    if (words.code === this.#words.code) return;
    this.#words = words;
    this.#notices.clear();
    this.#draw();
  }

  /** Check the settings, and follow the game. */
  async #follow() {
    const [{ site }, { game: id, token, url }] = [this.#element, this.settings];
    if (!id) throw new TypeError("The attribute `game` must have the id of a game");
    // The id goes in a batch's body first, but later in the path of a move.
    pathSegment("game", id);
    checkToken(token);
    const { signal } = this.#closer;
    const connection = site?.connection ?? sharedConnection(url ?? defaultServiceUrl(), signal);
    this.#connection = connection;
    connection.addEventListener("trouble", () => this.#drawTrouble(), { signal });
    this.#drawTrouble();
    const over = new AbortController();
    await connection.feed.follow({
      id,
      token,
      signal: AbortSignal.any([signal, over.signal]),
      onUpdate: (update, isFromStart) => {
        this.#onUpdate(update, isFromStart);
        // Only Quatro's own site offers a rematch, so elsewhere a finished game costs nothing.
        if (update.game.result && !site) over.abort();
      },
    });
  }

  /** @type {(update: Api.Update, isFromStart: boolean) => void} */
  #onUpdate(update, isFromStart) {
    const earlier = isFromStart ? [] : (this.#history?.events ?? []);
    this.#history = { events: [...earlier, ...update.events], game: update.game };
    // The listeners get a copy, so that what they do with it cannot change the game on the screen.
    this.#fire("update", structuredClone(update));
    if (isFromStart) this.#draw();
    else this.#view?.playback.add(update);
  }

  /** @param {unknown} error */
  #fail(error) {
    if (this.#closer.signal.aborted) return;
    this.#error = error;
    // Quatro's own site explains the error itself, and leaves the game on the screen.
    if (!this.#element.site) this.#draw();
    this.#fire("error", { error });
  }

  /** Fill the frame with the error, the game so far, or the word that it is loading. */
  #draw() {
    const [words, history, connection] = [this.#words, this.#history, this.#connection];
    // Quatro's own site shows its messages in its header.
    const notices = !this.#element.site && this.#notices.element;
    const hadFocus = this.#frame.matches(":focus-within");
    this.#viewCloser.abort();
    this.#viewCloser = new AbortController();
    this.#frame.lang = words.code;
    this.#drawTrouble();
    if (this.#error) {
      setChildren(this.#frame, h("p", { class: "failure", role: "alert" }, this.#explainError()));
    } else if (!history || !connection) {
      setChildren(this.#frame, notices, h("p", { class: "soft" }, words.t("loading")));
    } else {
      /** @type {Site} */
      const site = this.#element.site ?? { connection, words, message: this.#notices.message };
      this.#view = new GameView(history.game, {
        site,
        frame: this.#frame,
        client: connection.client(this.settings.token),
        signal: this.#viewCloser.signal,
        moveSignal: this.#closer.signal,
        onEndShown: (game) => this.#onEndShown(game),
      });
      if (notices) this.#view.tableView.clock.after(notices);
      setChildren(this.#frame, this.#view.element);
      if (hadFocus) this.#frame.focus({ preventScroll: true });
      this.#view.playback.add(history);
    }
  }

  #drawTrouble() {
    if (this.#connection) this.#notices.drawTrouble(this.#connection, Boolean(this.#history));
  }

  /** Return why there is no game to show. A mistake in the page's code is said in English too. */
  #explainError() {
    const [words, error] = [this.#words, this.#error];
    if (isProblem(error, "unauthorized")) return words.t("element.wrong_token");
    if (isProblem(error, "not_found") && error.params.reason === "route") {
      return words.t("element.no_api", { url: this.#connection?.url });
    }
    const cause =
      (error instanceof TypeError && error.message) ||
      (isProblem(error, "unexpected_answer", "invalid_request") && error.detail);
    if (!cause) return explain(words, error);
    return [words.t("element.cannot_show"), " ", h("span", { lang: "en" }, cause)];
  }

  /** @param {Api.Game} game */
  #onEndShown(game) {
    if (this.#hasFinished) return;
    this.#hasFinished = true;
    this.#fire("finish", { game: structuredClone(game) });
  }

  /** @type {(name: string, detail: object) => void} */
  #fire(name, detail) {
    this.#element.dispatchEvent(new CustomEvent(`quatro-${name}`, { detail, bubbles: true }));
  }
}
