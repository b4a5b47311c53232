// Shows a game's beats one after another, slowly enough to follow, unless time is short.

import { groupEvents } from "../table/state.js";
import { secondsToSpare } from "./clock.js";

const MOVE_SECONDS = 0.7;
const ROUND_END_SECONDS = 1.6;
const MAX_ANIMATED_BACKLOG = 12;

/** @import { GameView } from "./view.js" */

export class Playback {
  /** @type {Api.Event[][]} */
  #queue = [];
  #isFirstLoad = true;
  #nextShowAtMs = 0;
  #timer = 0;

  /** @param {GameView} view */
  constructor(view) {
    this.view = view;
  }

  /** @param {Api.Update} update */
  add({ events, game }) {
    this.#queue.push(...groupEvents(events));
    this.view.setLatestGame(game);
    this.play();
  }

  /** Goes as far as it may now. A round's summary holds it, so that no move is made under one. */
  play({ hurry = false } = {}) {
    const { view } = this;
    clearTimeout(this.#timer);
    if (!this.#queue.length || view.signal.aborted) return;
    while (this.#queue.length) {
      const animate =
        !this.#isFirstLoad && !document.hidden && this.#queue.length <= MAX_ANIMATED_BACKLOG;
      if (animate && view.roundSummary.isOpen && !view.game.result) return view.sayRoundBegun();
      const waitSeconds = Math.min(
        (this.#nextShowAtMs - performance.now()) / 1000,
        secondsToSpare(view.game),
      );
      if (animate && !hurry && waitSeconds > 0) {
        this.#timer = setTimeout(() => this.play(), waitSeconds * 1000);
        return;
      }
      const group = this.#queue.shift() ?? [];
      view.showEventGroup(group, { animate, isLive: !this.#isFirstLoad });
      this.#nextShowAtMs = animate ? performance.now() + 1000 * secondsToShow(group) : 0;
    }
    this.#isFirstLoad = false;
    view.drawLatestGame();
  }
}

/** @param {Api.Event[]} group */
function secondsToShow(group) {
  if (group.some(({ type }) => type === "round_ended")) return ROUND_END_SECONDS;
  return group[0].type === "round_started" ? 0 : MOVE_SECONDS;
}
