/** @file This module reads from the spec what the page needs to know about each operation. */

export const SERVICE_URL = new URL("../..", import.meta.url).href.replace(/\/$/, "");
export const SPEC_URL = `${SERVICE_URL}/openapi.json`;
export const spec = await (await fetch(SPEC_URL)).json();

const METHODS = ["get", "post", "put", "patch", "delete"];

const isParameter = (segment) => segment.startsWith("{");

/** Return an operation's response, following its `$ref` if several operations share it. */
const resolveResponse = (response) =>
  response?.$ref ? spec.components.responses[response.$ref.split("/").at(-1)] : response;

/** Return the facts about one operation of the spec, such as what it answers and what it needs. */
function readOperation(path, method) {
  const declared = spec.paths[path][method];
  const security = declared.security ?? [];
  const successes = Object.entries(declared.responses).filter(([status]) => status.startsWith("2"));
  const content = Object.assign(
    {},
    ...successes.map(([, response]) => resolveResponse(response).content),
  );
  const segments = path.split("/");
  // Methods of one path concern the same game, so they share their refusals.
  const conflicts = JSON.stringify(
    METHODS.map((other) => resolveResponse(spec.paths[path][other]?.responses[409])),
  );
  return {
    id: declared.operationId,
    tag: declared.tags?.[0],
    summary: declared.summary,
    path,
    method,
    segments,
    // The collection of /v1/games/{id} is "games".
    collection: segments[2],
    example: declared.requestBody?.content["application/json"]?.example,
    answer: content["application/json"]?.schema?.$ref?.split("/").at(-1),
    streams: "text/event-stream" in content,
    takesToken: security.length > 0,
    needsToken: security.length > 0 && security.every((choice) => Object.keys(choice).length > 0),
    inGame: path.startsWith("/v1/games/{id}"),
    needsAppKey: declared.tags.includes("app"),
    isMove: declared.tags.includes("moves"),
    // This is the type of move, for an operation that takes only one type.
    move: path.match(/\/moves\/(\w+)$/)?.[1],
    needsFinishedGame: conflicts.includes("not_finished"),
    // In a game, only those who were not invited are forbidden anything.
    needsInvitation: path.startsWith("/v1/games/{id}") && "403" in declared.responses,
    needsFreeSeat: conflicts.includes("game_full"),
  };
}

const operations = Object.entries(spec.paths).flatMap(([path, item]) =>
  METHODS.filter((method) => method in item).map((method) => readOperation(path, method)),
);

export const operationAt = (path, method) =>
  operations.find((operation) => operation.path === path && operation.method === method);

/** Return the operation that takes only moves of this type. */
export const operationOfMove = (type) => operations.find((operation) => operation.move === type);

/**
 * Return `{ operation, values }` for the operation that a request calls and the values in its path,
 * or null.
 */
export function matchOperation(method, url) {
  const urlSegments = url.slice(SERVICE_URL.length).split("?")[0].split("/");
  const matches = (operation) =>
    operation.method === method.toLowerCase() &&
    operation.segments.length === urlSegments.length &&
    operation.segments.every(
      (segment, index) => isParameter(segment) || segment === urlSegments[index],
    );
  const operation = url.startsWith(`${SERVICE_URL}/`) && operations.find(matches);
  if (!operation) return null;

  const values = {};
  operation.segments.forEach((segment, index) => {
    if (isParameter(segment)) values[segment.slice(1, -1)] = decodeURIComponent(urlSegments[index]);
  });
  return { operation, values };
}
