// Shows a game's beats one after another, slowly enough to follow, but never on the player's clock.

import { Bell, pause } from "../live/pause.js";
import { beatsOf } from "../table/scene.js";
import { calm } from "../table/tile.js";

const MOVE_SECONDS = 0.7;
const ROUND_END_SECONDS = 1.6;
const MOST_BEATS_BEHIND = 12;

/** @import { GameView } from "./view.js" */

export class Playback {
  /** @type {Api.Event[][]} */
  #beats = [];
  #arrival = new Bell();
  #isPlaying = false;
  #isFirst = true;
  #nextAt = 0;

  /**
   * @param {GameView} view
   * @param {AbortSignal} signal
   */
  constructor(view, signal) {
    this.view = view;
    this.signal = signal;
  }

  /** @param {Api.Update} update */
  add({ events, game }) {
    this.#beats.push(...beatsOf(events));
    this.view.expect(game);
    this.#arrival.ring();
    if (!this.#isPlaying) this.#play();
  }

  get #isFarBehind() {
    return this.#isFirst || document.hidden || this.#beats.length > MOST_BEATS_BEHIND;
  }

  get #secondsToWait() {
    const { legal_moves, deadline } = this.view.game;
    const isOnTheClock = legal_moves.length > 0 && deadline !== null;
    return isOnTheClock || this.#isFarBehind ? 0 : (this.#nextAt - performance.now()) / 1000;
  }

  async #play() {
    this.#isPlaying = true;
    while (this.#beats.length) {
      while (this.#secondsToWait > 0 && !this.signal.aborted) {
        await pause(this.#secondsToWait, this.#arrival.signal, this.signal);
      }
      if (this.signal.aborted) return;
      const moving = !this.#isFarBehind;
      const beat = this.#beats.shift() ?? [];
      this.view.show(beat, { moving, isNews: !this.#isFirst });
      this.#nextAt = performance.now() + 1000 * (moving ? secondsFor(beat) : 0);
    }
    this.view.catchUp();
    this.#isPlaying = this.#isFirst = false;
  }
}

/** @param {Api.Event[]} beat */
function secondsFor(beat) {
  if (beat.some(({ type }) => type === "round_ended")) return ROUND_END_SECONDS;
  return calm() || beat[0].type === "round_started" ? 0 : MOVE_SECONDS;
}
