// npm install && npm run build && npm start
import createClient from "openapi-fetch";
import type { components, paths } from "./build/quatro.js";

type Game = components["schemas"]["Game"];

// The second type says that we never ask for `format=text`, so no answer is a string.
const api = createClient<paths, `application/${string}`>({
  baseUrl: process.env.QUATRO_URL ?? "http://127.0.0.1:8000",
});

function answer<T>({ data, error }: { data?: T; error?: unknown }): T {
  if (data === undefined) throw new Error(JSON.stringify(error));
  return data;
}

const seating = answer(await api.POST("/v1/games", { body: { name: "Tess", bots: ["random"] } }));
const headers = { Authorization: `Bearer ${seating.token}` };
const path = { id: seating.game.id };
const options = { headers, params: { path, query: { wait: "turn" } } } as const;

async function place({ board, hand }: Game) {
  const { moves } = answer(await api.POST("/v1/analysis", { body: { board, hand } }));
  const [best] = moves.sort((a, b) => Number(b.wins) - Number(a.wins) || a.risk - b.risk);
  const tile = hand.find(({ code }) => code === best.tile);
  if (!tile || best.column === null) throw new Error("Only a swap has no tile and column");
  return api.POST("/v1/games/{id}/moves/place", { ...options, body: { tile, column: best.column } });
}

function play(game: Game) {
  const move = game.legal_moves.at(-1);
  if (!move) return api.GET("/v1/games/{id}", options);
  if (move.type === "place") return place(game);
  return api.POST("/v1/games/{id}/moves", { ...options, body: { ...move, version: game.version } });
}

let game: Game = seating.game;
while (game.status !== "finished") game = answer(await play(game));

const { events } = answer(await api.GET("/v1/games/{id}/events", { headers, params: { path } }));
for (const event of events) {
  if (event.type === "placed") console.log(`placed ${event.tile.code} in column ${event.column}`);
  else console.log(event.type);
}
console.log(`winners ${game.result?.winners} by ${game.result?.reason}`);
