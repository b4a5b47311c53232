// Every request to the service, with retries that count once.

// By default the service is wherever this file came from, be that under a path prefix.
const given = document.querySelector('meta[name="quatro-api"]').content;
export const base = (given || new URL("..", import.meta.url).href).replace(/\/$/, "");

export class Problem extends Error {
  constructor({ code, detail }) {
    super(detail);
    this.code = code;
  }
}

// Fires "change" when `online` does.
export const connection = Object.assign(new EventTarget(), { online: true, clockOffset: 0 });

function setOnline(online) {
  if (connection.online === online) return;
  connection.online = online;
  connection.dispatchEvent(new Event("change"));
}

export const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

function randomKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// Tries until the service answers or `signal` aborts. A refusal is thrown as a Problem.
// `path` may be a function, to be asked again for each try.
export async function request(method, path, { token, body, signal, seconds = 10 } = {}) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (method === "POST") headers["Idempotency-Key"] = randomKey();
  for (let failures = 0; ; failures += 1) {
    let pause = Math.min(4000, 250 * 2 ** failures);
    try {
      const signals = [AbortSignal.timeout(seconds * 1000), signal].filter(Boolean);
      const url = base + (typeof path === "function" ? path() : path);
      const options = { method, headers, body: body && JSON.stringify(body) };
      const response = await fetch(url, { ...options, signal: AbortSignal.any(signals) });
      const retryAfter = 1000 * response.headers.get("Retry-After");
      if (response.status < 501 && response.status !== 429) return await read(response);
      pause = Math.max(pause, retryAfter);
    } catch (error) {
      if (error instanceof Problem) throw error;
      signal?.throwIfAborted();
    }
    setOnline(false);
    await sleep(pause);
  }
}

async function read(response) {
  const answer = await response.json();
  // The header is only good to a second, so trust this device's clock unless it is well out.
  const offset = Date.parse(response.headers.get("Date")) + 500 - Date.now();
  connection.clockOffset = Math.abs(offset) > 2000 ? offset : 0;
  setOnline(true);
  if (!response.ok) throw new Problem(answer);
  return answer;
}

const WAIT = "&wait=change&timeout=20";

export const gamePath = (id) => `/v1/games/${encodeURIComponent(id)}`;

// Yields every Update of a game, from its start. Long polls, unlike an EventSource, let a page
// notice a dead connection, and go on after the game's end to bring a rematch's offer.
export async function* follow(id, token, signal) {
  for (let after = 0; ; ) {
    // After an outage, a first answer at once shows that the service is back.
    const path = () => `${gamePath(id)}/events?after=${after}${connection.online ? WAIT : ""}`;
    const update = await request("GET", path, { token, signal, seconds: 30 });
    after = update.game.version;
    if (update.events.length) yield update;
  }
}
