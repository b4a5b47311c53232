/**
 * @file This module has the class of `<quatro-game>`, which turns the element's attributes and its
 * coming and going into sessions.
 */

import { GameSession } from "./session.js";
import styles from "./styles.js";

const SETTINGS = /** @type {const} */ (["game", "token", "url"]);

/**
 * @typedef {Record<(typeof SETTINGS)[number], string | null>} Settings
 * @import { Site } from "../game/site.js"
 */

/**
 * All the elements share one sheet. It is built in script, which no policy on styles forbids.
 * @type {CSSStyleSheet | undefined}
 */
let sheet;

// A server that renders pages can import this module, though it has no elements.
const BaseElement = globalThis.HTMLElement ?? class {};

/** A QuatroGame shows one game, and lets the holder of `token` play it. */
export class QuatroGame extends BaseElement {
  static observedAttributes = [...SETTINGS, "lang"];

  /**
   * Quatro's own site sets this to put its menus, messages and accounts around the game. It is no
   * part of the package's public interface.
   * @type {Site | undefined}
   */
  site;
  /** @type {Settings} */
  #settings = { game: null, token: null, url: null };
  /** @type {GameSession | undefined} */
  #session;
  #root = this.attachShadow({ mode: "open" });

  constructor() {
    super();
    if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(styles);
    this.#root.adoptedStyleSheets = [sheet];
  }

  get game() {
    return this.#settings.game;
  }

  set game(value) {
    this.#set("game", value);
  }

  /** Setting this does not set the attribute, so the token stays out of the markup. */
  get token() {
    return this.#settings.token;
  }

  set token(value) {
    this.#set("token", value);
  }

  get url() {
    return this.#settings.url;
  }

  set url(value) {
    this.#set("url", value);
  }

  connectedCallback() {
    // A property that was set before this class was defined would hide its accessor.
    for (const name of SETTINGS.filter((each) => Object.hasOwn(this, each))) {
      const value = this[name];
      Reflect.deleteProperty(this, name);
      this[name] = value;
    }
    this.#updateSoon();
  }

  disconnectedCallback() {
    this.#updateSoon();
  }

  /** @type {(name: keyof Settings | "lang", before: unknown, value: string | null) => void} */
  attributeChangedCallback(name, _before, value) {
    if (name === "lang") this.#updateSoon();
    else this.#set(name, value);
  }

  /** @type {(name: keyof Settings, value: string | null) => void} */
  #set(name, value) {
    this.#settings[name] = value || null;
    this.#updateSoon();
  }

  /**
   * Bring the session in line with the element once the running script has finished.
   *
   * So a new game and its token take effect together, and a move within the page changes nothing.
   */
  #updateSoon() {
    queueMicrotask(() => {
      const before = this.#session?.settings;
      if (!this.isConnected || SETTINGS.some((name) => before?.[name] !== this.#settings[name])) {
        this.#session?.close();
        this.#session = undefined;
      }
      if (this.#session) this.#session.updateLanguage();
      else if (this.isConnected) {
        this.#session = new GameSession(this, this.#root, { ...this.#settings });
      }
    });
  }
}
