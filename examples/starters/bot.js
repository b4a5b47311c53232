// quatro arena 'exec:node examples/starters/bot.js' random
const lines = require("node:readline").createInterface({ input: process.stdin });

function choose(game, seed) {
  // Standard output is for moves alone. Debug with console.error.
  const moves = game.legal_moves;
  return moves[(seed + 7919 * game.version) % moves.length];
}

lines.on("line", (line) => {
  const { game, seed } = JSON.parse(line);
  // With no legal moves, the line only tells how the game ended.
  if (game.legal_moves.length > 0) {
    console.log(JSON.stringify(choose(game, seed)));
  }
});
