// Plays a game through the typescript-fetch client, and prints what the Java example does.
import * as quatro from "./build";

async function main() {
  const basePath = process.env.QUATRO_URL;
  const seating = await new quatro.GamesApi(new quatro.Configuration({ basePath })).gamesCreate({
    createRequest: { name: "Tess", bots: ["random"] },
  });
  const config = new quatro.Configuration({ basePath, accessToken: seating.token ?? undefined });
  const games = new quatro.GamesApi(config);
  const moves = new quatro.MovesApi(config);

  let game = seating.game;
  const id = game.id;
  while (game.status !== "finished") {
    const move = game.legalMoves.at(-1) as quatro.MovesPlayRequest | undefined;
    game = move
      ? await moves.movesPlay({ id, movesPlayRequest: move, wait: "turn" })
      : await games.gamesGet({ id, wait: "turn" });
  }

  for (const event of (await games.gamesEvents({ id })).events) {
    if (event.type === "placed") console.log("placed", event.tile?.code, "in column", event.column);
    else if (event.type === "swapped") console.log("swapped", event.columns);
    else if (event.line) console.log("a line by", event.line.match);
    else console.log(event.type);
  }
  console.log("winners", game.result?.winners, "by", game.result?.reason);
  console.log("the replay has", (await games.gamesReplay({ id })).moves.length, "moves");

  await moves.movesSwap({ id, swapRequest: { columns: [0, 1] } }).catch(async (refusal) => {
    const problem = quatro.ProblemFromJSON(await refusal.response.json());
    console.log("one more move is refused with", problem.code);
  });
}

main();
