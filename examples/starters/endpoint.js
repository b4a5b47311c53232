// A bot that is only a URL. Run it with `npm install standardwebhooks` and `node endpoint.js`.
const { createServer } = require("node:http");
const { text } = require("node:stream/consumers");
const { Webhook } = require("standardwebhooks");

const webhook = new Webhook(process.env.QUATRO_WEBHOOK_SECRET);

function choose(game) {
  // With no legal moves, it only tells how the game ended.
  const moves = game.legal_moves;
  return moves[Math.floor(Math.random() * moves.length)] ?? {};
}

createServer(async (request, response) => {
  let delivery;
  try {
    delivery = webhook.verify(await text(request), request.headers);
  } catch {
    return response.writeHead(401).end();
  }
  response.end(JSON.stringify(choose(delivery.game)));
}).listen(process.env.PORT ?? 5000, "127.0.0.1");
