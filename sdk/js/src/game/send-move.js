/** @file This module sends a move in such a way that it is neither doubled nor lost. */

import { isProblem } from "../live/connection.js";

/** @import * as Api from "../../types/models.js" */

/**
 * Make a move in the game as the player saw it.
 *
 * After an outage, the service gives the turn a later deadline, and so the game a later version.
 * The player's choice is as good as it was, so it is sent again for that version.
 * @param {import("../client.js").Quatro} client
 * @param {Api.Game} game
 * @param {Api.Move} move
 * @param {AbortSignal} signal
 */
export async function sendMove(client, { id, version, you }, move, signal) {
  for (;;) {
    try {
      return await client.moves.play(id, move, { version, signal });
    } catch (error) {
      if (!isProblem(error, "stale_version") || (error.params.version ?? 0) < version) throw error;
      const { events, game } = await client.games.events(id, { after: version, signal });
      const isSameTurn = events.every((each) => each.type === "turn_started" && each.seat === you);
      if (!events.length || !isSameTurn) throw error;
      version = game.version;
    }
  }
}
