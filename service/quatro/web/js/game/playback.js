// Shows a game's beats one after another, slowly enough to follow, unless time is short.

import { beatsOf } from "../table/scene.js";
import { secondsToSpare } from "./clock.js";

const MOVE_SECONDS = 0.7;
const ROUND_END_SECONDS = 1.6;
const MOST_BEATS_BEHIND = 12;

/** @import { GameView } from "./view.js" */

export class Playback {
  /** @type {Api.Event[][]} */
  #beats = [];
  #isFirst = true;
  #nextAt = 0;
  #timer = 0;

  /** @param {GameView} view */
  constructor(view) {
    this.view = view;
  }

  /** @param {Api.Update} update */
  add({ events, game }) {
    this.#beats.push(...beatsOf(events));
    this.view.expect(game);
    this.play();
  }

  /** Goes as far as it may now. A round's summary holds it, so that no move is made under one. */
  play({ hurry = false } = {}) {
    const { view } = this;
    clearTimeout(this.#timer);
    if (!this.#beats.length || view.signal.aborted) return;
    while (this.#beats.length) {
      const moving = !this.#isFirst && !document.hidden && this.#beats.length <= MOST_BEATS_BEHIND;
      if (moving && view.rounds.isOpen && !view.game.result) return view.sayRoundBegun();
      const wait = Math.min((this.#nextAt - performance.now()) / 1000, secondsToSpare(view.game));
      if (moving && !hurry && wait > 0) {
        this.#timer = setTimeout(() => this.play(), wait * 1000);
        return;
      }
      const beat = this.#beats.shift() ?? [];
      view.show(beat, { moving, isNews: !this.#isFirst });
      this.#nextAt = moving ? performance.now() + 1000 * secondsFor(beat) : 0;
    }
    this.#isFirst = false;
    view.catchUp();
  }
}

/** @param {Api.Event[]} beat */
function secondsFor(beat) {
  if (beat.some(({ type }) => type === "round_ended")) return ROUND_END_SECONDS;
  return beat[0].type === "round_started" ? 0 : MOVE_SECONDS;
}
