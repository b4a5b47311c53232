/**
 * @file This module turns a method's arguments into a request, and refuses those that are wrong.
 *
 * No message quotes a value, because a misplaced token could be among them.
 */

/**
 * @typedef {object} CallOptions Every method takes these, beside the API's own fields.
 * @property {AbortSignal | undefined} [signal] Aborting it ends the request and its retries.
 * @property {number | undefined} [retries] This replaces the client's `retries` for one call.
 */

/**
 * @typedef {CallOptions & {idempotencyKey?: string | undefined}} PostOptions A POST gets a random
 *   key by default. Give your own to repeat the request safely after a reload.
 */

/**
 * @typedef {CallOptions & {restart?: boolean | undefined}} StreamOptions With `restart`, a stream
 *   that a failover has left ahead of its game starts again from version 1, and does not throw.
 */

/**
 * @typedef {object} Operation An Operation describes a call of one of the API's routes.
 * @property {string} method
 * @property {string} route
 * @property {Record<string, string>} [segments] The values for the route's braces.
 * @property {string[]} [query] The names of the options that go in the query.
 * @property {string[]} [body] The names of the options that go in the body.
 * @property {import("../types/models.js").Move} [move]
 * @property {Record<string, string>} [fixedQuery]
 * @property {"nothing" | "text" | "bytes"} [answer] By default, the answer is JSON.
 */

const CLIENT_OPTIONS = ["signal", "retries", "idempotencyKey", "restart"];
/** No id and no registered name is as long as this. */
const TOKEN_PATTERN = /^q[sp]_.{30}/;

export function newIdempotencyKey() {
  // `randomUUID` needs HTTPS.
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Return the service's address with no slash at its end, or throw a TypeError if it is not one.
 * @param {string | URL} url
 */
export function normalizeUrl(url) {
  try {
    const { href, origin, pathname } = new URL(url || "about:", globalThis.document?.baseURI);
    // Anything more would be a password, a query or a fragment.
    if (/^https?:/.test(origin) && href === origin + pathname) return href.replace(/\/+$/, "");
  } catch {
    // The error below says more than the platform's does.
  }
  throw new TypeError("The service's URL must look like http://localhost:8000");
}

/**
 * Throw a TypeError unless this is no token at all, or one that a header can carry.
 * @param {unknown} token
 */
export function checkToken(token) {
  if (token == null || (typeof token === "string" && /^[!-~]+$/.test(token))) return;
  throw new TypeError("The token must be text that is not empty, with no space and no `Bearer`");
}

/**
 * Return an id or a name as one segment of a path, or throw a TypeError if it cannot be one.
 * @type {(name: string, value: unknown) => string}
 */
export function pathSegment(name, value) {
  // An empty or dotted segment would lead to another route.
  if (typeof value !== "string" || /^\.{0,2}$/.test(value)) {
    throw new TypeError(`Give \`${name}\` as text that is not empty`);
  }
  if (TOKEN_PATTERN.test(value)) throw new TypeError(`A token was given as \`${name}\``);
  return encodeURIComponent(value);
}

/**
 * Return the query string, with its `?`, leaving out null values. It is empty if no value is left.
 * @param {object} query
 */
export function queryString(query) {
  const search = String(
    new URLSearchParams(Object.entries(query).filter(([, value]) => value != null)),
  );
  return search && `?${search}`;
}

/**
 * Return the parts of a request. They fix its idempotency key, so use them for every attempt.
 * @param {Operation} operation
 * @param {PostOptions & StreamOptions} options
 * @param {string | null | undefined} token
 */
export function buildRequest(operation, options, token) {
  const { method, route, segments = {}, query = [], body = [] } = operation;
  const path = route.replace(/{(\w+)}/g, (_, name) => pathSegment(name, segments[name]));
  if ("move" in operation && typeof operation.move?.type !== "string") {
    throw new TypeError("That is not a move; give one of game.legal_moves");
  }
  if (typeof options !== "object" || options === null) {
    throw new TypeError(`${method} ${route} takes its fields in an object`);
  }
  const known = [...body, ...query, ...CLIENT_OPTIONS];
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown) {
    const fields = [...body, ...query].join(", ") || "none";
    throw new TypeError(`${method} ${route} has no field \`${unknown}\`; it has ${fields}`);
  }
  /** @type {(names: string[]) => Record<string, any>} */
  const pick = (names) =>
    Object.fromEntries(
      Object.entries(options).filter(
        ([name, value]) => names.includes(name) && value !== undefined,
      ),
    );
  /** @type {Record<string, string>} */
  const headers = {};
  if (token) headers.Authorization = `Bearer ${token}`;
  if (method === "POST") headers["Idempotency-Key"] = options.idempotencyKey ?? newIdempotencyKey();
  const hasBody = method === "POST" || method === "PUT";
  if (hasBody) headers["Content-Type"] = "application/json";
  return {
    method,
    route,
    path,
    query: { ...pick(query), ...operation.fixedQuery },
    headers,
    body: hasBody ? JSON.stringify({ ...operation.move, ...pick(body) }) : undefined,
  };
}
