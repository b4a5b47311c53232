// Values that outlast the page, in the best storage that the browser allows.

const PREFIX = "quatro:";

/** @type {Map<string, string>} */
const memory = new Map();

/**
 * Null if that storage is forbidden or full.
 * @type {<T>(name: "localStorage" | "sessionStorage", use: (storage: Storage) => T) => T | null}
 */
function attempt(name, use) {
  try {
    return use(globalThis[name]);
  } catch {
    return null;
  }
}

/** @type {(text: string | null | undefined) => any} */
function parse(text) {
  try {
    return JSON.parse(text ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} key */
export function read(key) {
  /** @param {Storage} storage */
  const item = (storage) => storage.getItem(PREFIX + key);
  return parse(memory.get(key) ?? attempt("sessionStorage", item) ?? attempt("localStorage", item));
}

/**
 * Returns how long the value will last.
 * @type {(key: string, value: unknown) => "always" | "tab" | "page"}
 */
export function write(key, value) {
  const text = JSON.stringify(value);
  /** @param {Storage} storage */
  const keep = (storage) => {
    storage.setItem(PREFIX + key, text);
    return true;
  };
  memory.delete(key);
  attempt("sessionStorage", (storage) => storage.removeItem(PREFIX + key));
  if (attempt("localStorage", keep)) return "always";
  if (attempt("sessionStorage", keep)) return "tab";
  memory.set(key, text);
  return "page";
}

/** @param {string} key */
export function erase(key) {
  memory.delete(key);
  attempt("sessionStorage", (storage) => storage.removeItem(PREFIX + key));
  attempt("localStorage", (storage) => storage.removeItem(PREFIX + key));
}

/**
 * Every key that starts so, with its value. A key that is in two storages comes twice.
 * @type {(start: string) => [string, any][]}
 */
export function entries(start) {
  /** @type {(storage: Storage) => [string, string][]} */
  const own = (storage) =>
    Object.entries(storage)
      .filter(([key]) => key.startsWith(PREFIX))
      .map(([key, text]) => [key.slice(PREFIX.length), text]);
  return [
    ...memory,
    ...(attempt("sessionStorage", own) ?? []),
    ...(attempt("localStorage", own) ?? []),
  ]
    .filter(([key]) => key.startsWith(start))
    .map(([key, text]) => [key, parse(text)]);
}

export function storageLifetime() {
  const span = write("probe", "x".repeat(200));
  erase("probe");
  return span;
}
