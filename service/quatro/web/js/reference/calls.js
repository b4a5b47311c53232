/**
 * @file This module sends what Execute asks for. It adds a token, lets the call be stopped, and
 * learns from the answer.
 */

import { followCurrentGame } from "./follow.js";
import { learnAnswer, learnUnauthorized } from "./learn.js";
import { notifyListeners } from "./memory.js";
import { matchOperation } from "./spec.js";
import { renewNameSuffix } from "./suggest.js";
import { learnText } from "./text.js";
import { tokenFor } from "./tokens.js";

/**
 * The calls under way, by operation id, each as `{ started, received, stop }`.
 *
 * `received` is null until a stream opens.
 */
export const openCalls = new Map();

/**
 * Collect a stream's text in `call.received`, and return it as one Response when the stream ends or
 * is stopped.
 *
 * Swagger UI can show only whole answers.
 */
async function readStream(response, call) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  call.received = "";
  try {
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      call.received += part.value;
      notifyListeners();
    }
  } catch {
    // The stream was stopped or cut off, so what has come is the answer.
  }
  return new Response(call.received, response);
}

/** Update the memory with what a response says about games, seats and players. */
async function learnFromResponse(response, { operation, values }, token) {
  if (response.status === 401) learnUnauthorized(token, operation.inGame && values.id);
  if (operation.answer === "Registration") renewNameSuffix();
  if (!response.ok || operation.streams) return;

  const type = response.headers.get("Content-Type") ?? "";
  if (type.startsWith("application/json")) {
    learnAnswer(operation, await response.clone().json(), token);
  } else if (type.startsWith("text/plain")) {
    await learnText(operation, await response.clone().text(), response.headers, token);
  }
}

/** Send a request, listing it in `openCalls` meanwhile, and learn from its response. */
async function send(url, request, called, token) {
  const { operation } = called;
  const controller = new AbortController();
  const stop = () =>
    controller.abort(new Error("You stopped waiting. A move that was sent still counts."));
  const call = { started: Date.now(), received: null, stop };
  openCalls.set(operation.id, call);
  notifyListeners();
  try {
    const response = await fetch(url, { ...request, signal: controller.signal });
    await learnFromResponse(response, called, token);
    return operation.streams && response.status === 200
      ? await readStream(response, call)
      : response;
  } finally {
    openCalls.delete(operation.id);
    notifyListeners();
    followCurrentGame();
  }
}

/** Give one of Swagger UI's requests the right token, and have it sent by `send`. */
export function interceptRequest(request) {
  const called = matchOperation(request.method ?? "GET", request.url);
  if (!called) return request;
  const token = tokenFor(called.operation, called.values.id)?.token;
  if (token) request.headers.Authorization = `Bearer ${token}`;
  request.userFetch = (url, options) => send(url, options, called, token);
  return request;
}
