/** @file Plays whole games at QUATRO_URL, and prints what was sent and seen. */

import { Quatro } from "../../../sdk/js/src/index.js";

const failures = [];
const afterCall = (call) => failures.push(call.failures);
const quatro = new Quatro(process.env.QUATRO_URL, { afterCall });

async function play(seed) {
  const { token, game } = await quatro.games.create({ bots: ["careful"], seed });
  const me = quatro.withToken(token);
  const [sent, seen] = [[], []];
  for await (const { events, game: now } of me.games.stream(game.id)) {
    seen.push(...events);
    const [move] = now.legal_moves;
    if (!move) continue;
    sent.push(move);
    // With no `version`, only the idempotency key keeps a retry from moving again.
    await me.moves.play(now.id, move);
  }
  const { events } = await me.games.events(game.id);
  return { sent, seen, events };
}

const games = await Promise.all(["a", "b", "c", "d", "e", "f"].map(play));
console.log(JSON.stringify({ games, retried: failures.filter(Boolean).length }));
