// What the page remembers. Each tab has its own, and a new tab starts from the last one saved.

import { SERVICE_URL } from "./spec.js";

const STORAGE_KEY = `quatro-reference:${SERVICE_URL}`;
const STORAGES = ["sessionStorage", "localStorage"];

const blankMemory = () => ({
  game: null, // the latest Game seen of the game in hand
  seats: [], // { id, seat, token }, newest first
  player: null, // { name, token }
  pasted: null, // the token given to Authorize
  finishedGame: null, // the id of the last game seen to end
  openGame: null, // the id of a listed game with a free seat
  invitation: null, // the id of a game that waits for the player
  ids: {}, // for other collections, such as tournaments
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

export function notifyListeners() {
  revision += 1;
  for (const listener of listeners) listener();
}

function subscribe(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

// A React hook that draws its component again at each announcement.
export const useChanges = (React) => React.useSyncExternalStore(subscribe, () => revision);

export function remember(changes) {
  Object.assign(memory, changes);
  save();
  notifyListeners();
}

export const forget = () => remember(blankMemory());
export const isBlank = () => JSON.stringify(memory) === JSON.stringify(blankMemory());
export const seatsIn = (id) => memory.seats.filter((held) => held.id === id);
export const isOver = (game) => !["waiting", "playing"].includes(game.status);
