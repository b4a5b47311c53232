// Sends what Execute asks for: with a token, in a way that can be stopped, and learning from it.

import { follow } from "./follow.js";
import { learnAnswer, learnUnauthorized } from "./learn.js";
import { announce } from "./memory.js";
import { match } from "./spec.js";
import { renewName } from "./suggest.js";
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
      announce();
    }
  } catch {
    // Stopped or cut off: what has come is the answer.
  }
  return new Response(call.received, response);
}

async function learnFrom(response, { operation, values }, token) {
  if (response.status === 401) learnUnauthorized(token, operation.inGame && values.id);
  if (operation.answer === "Registration") renewName();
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
  announce();
  try {
    const response = await fetch(url, { ...request, signal: controller.signal });
    await learnFrom(response, called, token);
    return operation.streams && response.status === 200
      ? await readStream(response, call)
      : response;
  } finally {
    openCalls.delete(operation.id);
    announce();
    follow();
  }
}

export function intercept(request) {
  const called = match(request.method ?? "GET", request.url);
  if (!called) return request;
  const token = tokenFor(called.operation, called.values.id)?.token;
  if (token) request.headers.Authorization = `Bearer ${token}`;
  request.userFetch = (url, options) => send(url, options, called, token);
  return request;
}
