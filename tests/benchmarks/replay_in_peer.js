// Play recorded games with the peer's moves, and print each game's positions as JSON.
// Standard input has the games, each as its moves and the numbers that chance gave it.

const { readFileSync } = require("node:fs");
const game = require("../../benchmarks/boardgame/game.js");
const { legalMoves } = require("../../benchmarks/boardgame/rules.js");

function replay({ players, moves, numbers }) {
  const ctx = { numPlayers: players, currentPlayer: "0", gameover: null };
  const random = { Die: () => numbers.shift() + 1 };
  const events = {
    endTurn: ({ next }) => (ctx.currentPlayer = next),
    endGame: (result) => (ctx.gameover = result),
  };
  const G = game.setup({ ctx, random });
  return moves.map(([name, ...parameters]) => {
    const turn = Number(ctx.currentPlayer);
    const view = game.playerView({ G, playerID: ctx.currentPlayer });
    const legal = legalMoves(view.board, view.hand, view.owesSwap);
    game.moves[name].move({ G, ctx, random, events }, ...parameters);
    return structuredClone({ turn, legal, board: G.board, hands: G.hands, end: ctx.gameover });
  });
}

console.log(JSON.stringify(JSON.parse(readFileSync(0)).map(replay)));
