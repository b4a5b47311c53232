/** @file This module suggests values with which an operation would work at present. */

import { memory, seatsIn } from "./memory.js";

// The service's bots are on every ladder, so their records exist before anyone registers.
const EXAMPLE_PLAYER = "careful";
const EXAMPLE_OPPONENT = "random";

const randomSuffix = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(36);

let nameSuffix = randomSuffix();

/**
 * Change the name that is suggested for a registration, since a name can be registered only once.
 */
export function renewNameSuffix() {
  nameSuffix = randomSuffix();
}

/** Return the id of the remembered game that best suits the operation, if there is one. */
export function suggestGameId(operation) {
  const { game, finishedGame, openGame } = memory;
  if (operation.needsInvitation) return memory.invitation;
  if (operation.needsFinishedGame && game?.status !== "finished") {
    return game?.rematch_of ?? finishedGame ?? game?.id;
  }
  if (operation.needsFreeSeat && game?.status !== "waiting") return openGame ?? game?.id;
  return game?.id;
}

function suggestPathValue(operation, name) {
  if (name === "id") {
    return operation.inGame ? suggestGameId(operation) : memory.ids[operation.collection];
  }
  if (name === "name") return memory.player?.name ?? EXAMPLE_PLAYER;
  return operation.collection === "players" ? EXAMPLE_OPPONENT : undefined;
}

/**
 * Return the value to prefill for a parameter.
 *
 * Null leaves the field empty, and undefined leaves it to the spec's example.
 */
export function suggestParameter(operation, parameter) {
  if (parameter.in === "path") {
    return (
      suggestPathValue(operation, parameter.name) ?? (parameter.name === "id" ? null : undefined)
    );
  }
  if (parameter.required) return undefined;
  // Someone who holds the next seat too would be waiting for themselves.
  const waits =
    operation.isMove && parameter.name === "wait" && seatsIn(memory.game?.id).length === 1;
  return waits ? "turn" : null;
}

/** Return the text to prefill as the request's body, or undefined to leave it to the spec. */
export function suggestBody(operation) {
  let body = operation.example;
  if (operation.isMove) {
    const fits = (move) => !operation.move || move.type === operation.move;
    body = memory.game?.legal_moves.find(fits) ?? body;
  } else if (operation.answer === "Registration" && body?.name) {
    body = { ...body, name: `${body.name}-${nameSuffix}` };
  }
  return JSON.stringify(body, null, 2);
}
