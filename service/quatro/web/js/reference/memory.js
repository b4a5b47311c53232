/**
 * @file This module holds what the page remembers. Each tab has its own memory, and a new tab
 * starts from the last one saved.
 */

import { SERVICE_URL } from "./spec.js";

const STORAGE_KEY = `quatro-reference:${SERVICE_URL}`;
const STORAGES = ["sessionStorage", "localStorage"];

/** Return a memory with nothing in it. Its keys are stored, so they must keep their names. */
const blankMemory = () => ({
  // This is the latest Game seen of the current game.
  game: null,
  // Each seat is { id, seat, token }, and the newest is first.
  seats: [],
  // The player is { name, token }.
  player: null,
  // This is the token that was given to Authorize.
  pasted: null,
  // This is the id of the last game that was seen to end.
  finishedGame: null,
  // This is the id of a listed game with a free seat.
  openGame: null,
  // This is the id of a game to which the player is invited.
  invitation: null,
  // This holds one id for each other collection, such as tournaments.
  ids: {},
});

function load() {
  for (const storage of STORAGES) {
    try {
      const saved = JSON.parse(globalThis[storage].getItem(STORAGE_KEY));
      if (saved) return saved;
    } catch {
      // Storage is forbidden, or its entry is damaged.
    }
  }
  return {};
}

function save() {
  for (const storage of STORAGES) {
    try {
      globalThis[storage].setItem(STORAGE_KEY, JSON.stringify(memory));
    } catch {
      // Without storage, the memory lasts until a reload.
    }
  }
}

export const memory = { ...blankMemory(), ...load() };

const listeners = new Set();
let revision = 0;

/** Make every component that uses `useChanges` draw again. */
export function notifyListeners() {
  revision += 1;
  for (const listener of listeners) listener();
}

function subscribe(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/**
 * Draw the calling component again whenever the memory or an open call changes. This is a React
 * hook.
 */
export const useChanges = (React) => React.useSyncExternalStore(subscribe, () => revision);

/** Merge the changes into the memory, save it, and draw the page again. */
export function remember(changes) {
  Object.assign(memory, changes);
  save();
  notifyListeners();
}

export const forget = () => remember(blankMemory());
export const isBlank = () => JSON.stringify(memory) === JSON.stringify(blankMemory());
/** Return the remembered seats in the game with this id, newest first. */
export const seatsIn = (id) => memory.seats.filter((held) => held.id === id);
export const isOver = (game) => !["waiting", "playing"].includes(game.status);
