// Sends what Execute asks for: with a token, in a way that can be stopped, and learning from it.

import { followCurrentGame } from "./follow.js";
import { learnAnswer, learnUnauthorized } from "./learn.js";
import { notifyListeners } from "./memory.js";
import { matchOperation } from "./spec.js";
import { renewNameSuffix } from "./suggest.js";
import { learnText } from "./text.js";
import { tokenFor } from "./tokens.js";

// By operation id: { started, received, stop }. `received` is null until a stream opens.
export const openCalls = new Map();

// Swagger UI shows only whole answers, so it gets the stream once that has ended or been stopped.
async function readStream(response, call) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  call.received = "";
  try {
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      call.received += part.value;
      notifyListeners();
    }
  } catch {
    // Stopped or cut off: what has come is the answer.
  }
  return new Response(call.received, response);
}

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

export function interceptRequest(request) {
  const called = matchOperation(request.method ?? "GET", request.url);
  if (!called) return request;
  const token = tokenFor(called.operation, called.values.id)?.token;
  if (token) request.headers.Authorization = `Bearer ${token}`;
  request.userFetch = (url, options) => send(url, options, called, token);
  return request;
}
