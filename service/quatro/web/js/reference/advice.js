/** @file This module words how the current game stands, and what an operation still needs. */

import { isOver, memory, seatsIn } from "./memory.js";
import { operationOfMove } from "./spec.js";
import { suggestGameId } from "./suggest.js";
import { tokenFor } from "./tokens.js";

/** Return the operation for the move that the reader owes in the current game, if they owe one. */
export const owedOperation = () => {
  const move = memory.game?.legal_moves[0];
  return move && operationOfMove(move.type);
};

/** Return a sentence on whether the game is waiting or over, or on whose move it is. */
export function describeGame(game) {
  if (game.status === "waiting") return "The game is waiting for players.";
  if (isOver(game)) {
    const winners = (game.result?.winners ?? []).map((seat) => game.seats[seat].name);
    return winners.length
      ? `The game is over, won by ${winners.join(" and ")}.`
      : "The game is over.";
  }
  if (owedOperation()) return `It is your move, in seat ${game.you}.`;
  return `It is the move of seat ${game.turn}.`;
}

/** Return why an operation on a game would be refused as it is prefilled, or null. */
function findObstacleInGame(operation) {
  const { game, finishedGame, openGame } = memory;
  if (operation.needsInvitation) {
    return memory.invitation
      ? null
      : "This needs an invitation. List the games that wait for you first.";
  }
  if (!game) return "There is no game yet. Execute “Create a game” first, or type a game's id.";
  if (operation.needsFinishedGame && !finishedGame && !game.rematch_of) {
    return "This needs a finished game. Play yours to its end, or leave it.";
  }
  if (operation.needsFreeSeat && game.status !== "waiting" && !openGame) {
    return "This needs a free seat. Create a game without “bots”, or list the games that are waiting.";
  }
  if (operation.needsToken && !memory.pasted && seatsIn(suggestGameId(operation)).length === 0) {
    return "This needs a seat. Create or join a game, or give its token to Authorize.";
  }
  if (!operation.isMove) return null;
  const owed = owedOperation();
  if (!owed) return describeGame(game);
  if (!operation.move || owed === operation) return null;
  return `The move that you owe now is “${owed.summary}”.`;
}

/** Return why the operation would be refused as it is prefilled, or null. */
export function findObstacle(operation) {
  if (operation.inGame) return findObstacleInGame(operation);
  if (operation.needsAppKey && !tokenFor(operation)) {
    return "This needs the server’s QUATRO_APP_KEY. Give it to Authorize.";
  }
  if (operation.needsToken && !tokenFor(operation)) {
    return "This needs a player. Execute “Register a player” first, or give a token to Authorize.";
  }
  return null;
}
