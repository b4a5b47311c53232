// Seats' tokens. Each tab has its own; the browser's are for coming back after closing it.

function read(storage, key) {
  try {
    return JSON.parse(globalThis[storage].getItem(`quatro:${key}`));
  } catch {
    return null;
  }
}

const inMemory = new Map(); // for a browser that forbids storage

function write(storage, key, value) {
  try {
    if (value === null) globalThis[storage].removeItem(`quatro:${key}`);
    else globalThis[storage].setItem(`quatro:${key}`, JSON.stringify(value));
  } catch {
    inMemory.set(key, value);
  }
}

export const tabToken = (id) => read("sessionStorage", id) ?? inMemory.get(id);
export const tokenFor = (id) => tabToken(id) ?? read("localStorage", id);
export const recentGames = () => read("localStorage", "recent") ?? [];
export const savedName = () => read("localStorage", "name") ?? "";
export const saveName = (name) => write("localStorage", "name", name);

export function keepSeat({ token, game }) {
  write("sessionStorage", game.id, token);
  if (!read("localStorage", game.id)) write("localStorage", game.id, token);
  write("localStorage", "recent", [game.id, ...recentGames().filter((id) => id !== game.id)].slice(0, 5));
}

export function dropSeat(id, token) {
  for (const storage of ["sessionStorage", "localStorage"]) {
    if (read(storage, id) === token) write(storage, id, null);
  }
  inMemory.delete(id);
}
