/** @file This module paces the showing of a live game's events. */

import { groupEvents } from "../table/state.js";
import { secondsToSpare } from "./clock.js";

const MOVE_SECONDS = 0.7;
const ROUND_END_SECONDS = 1.6;
/** While more groups than this are queued, they are shown at once and not animated. */
const MAX_ANIMATED_BACKLOG = 12;

/**
 * @import * as Api from "../../types/models.js"
 * @import { GameView } from "./view.js"
 */

/**
 * A Playback queues a game's events and shows them move by move, slowly enough to follow unless
 * time is short.
 */
export class Playback {
  /** @type {Api.Event[][]} */
  #queue = [];
  #isFirstLoad = true;
  #nextShowAtMs = 0;
  #timer = 0;

  /** @param {GameView} view */
  constructor(view) {
    this.view = view;
    view.signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /**
   * Queue an update's events, give the view the newest game, and start showing the events.
   * @param {Api.Update} update
   */
  add({ events, game }) {
    this.#queue.push(...groupEvents(events));
    this.view.setLatestGame(game);
    this.play();
  }

  /**
   * Show the queued groups that are due, and set a timer for the rest. With `hurry`, skip the
   * waits.
   *
   * An open round summary holds the queue, so that no move is made underneath it.
   */
  play({ hurry = false } = {}) {
    const { view } = this;
    clearTimeout(this.#timer);
    if (!this.#queue.length || view.signal.aborted) return;
    while (this.#queue.length) {
      const animate =
        !this.#isFirstLoad && !document.hidden && this.#queue.length <= MAX_ANIMATED_BACKLOG;
      if (animate && view.roundSummary.isOpen && !view.game.result) {
        view.sayRoundBegun();
        return;
      }
      const waitSeconds = Math.min(
        (this.#nextShowAtMs - performance.now()) / 1000,
        secondsToSpare(view.site.connection, view.game),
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

/**
 * Return how long a group of events stays on the screen before the next one.
 * @param {Api.Event[]} group
 */
function secondsToShow(group) {
  if (group.some(({ type }) => type === "round_ended")) return ROUND_END_SECONDS;
  return group[0].type === "round_started" ? 0 : MOVE_SECONDS;
}
