// npm install && npm run build && npm start
import * as api from "./build/quatro";
import { client } from "./build/quatro/client.gen";

client.setConfig({ baseUrl: process.env.QUATRO_URL ?? "http://127.0.0.1:8000" });

const { data: seating } = await api.gamesCreate({
  body: { name: "Hedy", bots: ["random"] },
  throwOnError: true,
});
client.setConfig({ auth: seating.token ?? undefined });
const path = { id: seating.game.id };
const options = { path, query: { wait: "turn" }, throwOnError: true } as const;

async function place({ board, hand }: api.Game) {
  const { data } = await api.analysisRun({ body: { board, hand }, throwOnError: true });
  const [best] = data.moves.sort((a, b) => Number(b.wins) - Number(a.wins) || a.risk - b.risk);
  const tile = hand.find(({ code }) => code === best.tile);
  if (!tile || best.column === null) throw new Error("Only a swap has no tile and column");
  return api.movesPlace({ ...options, body: { tile, column: best.column } });
}

function play(game: api.Game) {
  const move = game.legal_moves.at(-1);
  if (!move) return api.gamesGet(options);
  if (move.type === "place") return place(game);
  return api.movesPlay({ ...options, body: { ...move, version: game.version } });
}

let game = seating.game;
while (game.status !== "finished") game = (await play(game)).data;

const { stream } = await api.gamesStream({ path, query: { after: 0 } });
for await (const update of stream) {
  if (!update) continue; // the type has a `void`, for the 204 after the end
  for (const event of update.events) {
    if (event.type === "placed") {
      const { tile, column } = event as api.PlacedEvent; // the type still allows an UnknownEvent
      console.log(`placed ${tile.code} in column ${column}`);
    } else console.log(event.type);
  }
  if (update.game.status === "finished") break;
}
console.log(`winners ${game.result?.winners} by ${game.result?.reason}`);
