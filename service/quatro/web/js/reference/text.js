/** @file This module learns from an answer that came as plain text. */

import { fetchJson } from "./fetch-json.js";
import { learnRegistration, learnSeating } from "./learn.js";

// Both kinds of token are longer than any name, so a name cannot pass for one.
const SEAT_TOKEN = /\bqs_[0-9a-f]{40}\b/;
const PLAYER_TOKEN = /\bqp_[\w.-]{40,}/;
const GAME_PATH = /\/v1\/games\/\w+/;

/**
 * Remember the seat or the player that a plain-text answer gives.
 *
 * Such an answer has no fields, so this picks out its token and asks for the rest as JSON.
 */
export async function learnText(operation, text, headers, sentToken) {
  if (operation.answer === "Seating") {
    const token = text.match(SEAT_TOKEN)?.[0] ?? sentToken;
    const path = (headers.get("Location") ?? text).match(GAME_PATH)?.[0];
    const game = path && (await fetchJson(path, token)).answer;
    if (game) learnSeating({ seat: game.you, token, game });
  } else if (operation.answer === "Registration") {
    const token = text.match(PLAYER_TOKEN)?.[0];
    const player = token && (await fetchJson("/v1/me", token)).answer;
    if (player) learnRegistration({ player, token });
  }
}
