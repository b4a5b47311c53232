/** @file The types allow what is right and refuse what is wrong. This is only compiled. */

import { type Game, Quatro, QuatroError } from "quatro-client";
import "quatro-client/element";

const quatro = new Quatro("http://127.0.0.1", { retries: 1 });
const game: Game = await quatro.games.get("id", { wait: "turn", signal: AbortSignal.abort() });
await quatro.analysis.run({ board: game.board, hand: game.hand });
await quatro.games.batch({ games: [{ id: game.id, move: game.legal_moves[0] }] });
export const fits = (error: unknown) => error instanceof QuatroError && error.params.fits?.[0];

const table = document.createElement("quatro-game");
table.game = game.id;
table.addEventListener("quatro-finish", ({ detail }) => detail.game.result?.winners);

// @ts-expect-error There is no such bot.
await quatro.games.create({ bots: ["grandmaster"] });
// @ts-expect-error The column is missing.
await quatro.moves.place(game.id, { tile: "R2" });
// @ts-expect-error A swap has no column.
game.legal_moves[0].column;
// @ts-expect-error The field is misspelt.
game.verison;
// @ts-expect-error The element takes an id.
table.game = game;
