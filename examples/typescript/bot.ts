// npm install && npm run build && npm start
import createClient from "openapi-fetch";
import type { components, paths } from "./build/quatro.js";

type Game = components["schemas"]["Game"];
type Move = components["schemas"]["Move"];

const api = createClient<paths>({ baseUrl: process.env.QUATRO_URL ?? "http://127.0.0.1:8000" });

function answer<T>({ data, error }: { data?: T; error?: unknown }): Exclude<T, string> {
  // An answer is text only when `format=text` asks for it.
  if (data === undefined || typeof data === "string") throw new Error(JSON.stringify(error));
  return data as Exclude<T, string>;
}

const seating = answer(await api.POST("/v1/games", { body: { name: "Tess", bots: ["random"] } }));
const options = {
  headers: { Authorization: `Bearer ${seating.token}` },
  params: { path: { id: seating.game.id }, query: { wait: "turn" } },
} as const;

function play(move: Move) {
  switch (move.type) {
    case "place":
      return api.POST("/v1/games/{id}/moves/place", { ...options, body: move });
    case "swap":
      return api.POST("/v1/games/{id}/moves/swap", { ...options, body: move });
    case "exchange":
      return api.POST("/v1/games/{id}/moves/exchange", { ...options, body: move });
  }
}

let game: Game = seating.game;
while (game.status !== "finished") {
  const [move] = game.legal_moves;
  game = answer(await (move ? play(move) : api.GET("/v1/games/{id}", options)));
}
console.log(game.result);
