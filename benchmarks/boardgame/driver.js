// Play random games on the server, through boardgame.io's own clients:
// `node driver.js PORT SERVER_PORT`.
//
// A GET of `/?games=32&at_once=16` on PORT plays those games, and returns their count of moves.
// The driver stays up between requests, so that Node has compiled it and it keeps the server busy.

const { createServer } = require("node:http");
const { Client, LobbyClient } = require("boardgame.io/client");
const { SocketIO } = require("boardgame.io/multiplayer");
const game = require("./game.js");
const { legalMoves } = require("./rules.js");

const [port, serverPort] = process.argv.slice(2);
const server = `http://127.0.0.1:${serverPort}`;
const lobby = new LobbyClient({ server });
// Each seat has its own WebSocket, and skips the HTTP polling with which Socket.IO would begin.
const multiplayer = SocketIO({ server, socketOpts: { transports: ["websocket"], forceNew: true } });

/** Take a seat in the match, and return its client once that has the state. */
async function join(matchID, playerID) {
  const seat = await lobby.joinMatch(game.name, matchID, { playerID, playerName: playerID });
  const credentials = seat.playerCredentials;
  const client = Client({ game, multiplayer, matchID, playerID, credentials, debug: false });
  client.start();
  await new Promise((resolve) => client.subscribe((state) => state && resolve()));
  return client;
}

/** Make random legal moves for the client's seat until the game ends, and return how many. */
function playSeat(client) {
  let moves = 0;
  let answered; // A subscriber is also called when nothing but a player's connection has changed.
  return new Promise((resolve) => {
    client.subscribe(({ G, ctx, isActive }) => {
      const position = `${ctx.turn} ${G.owesSwap} ${G.hand}`;
      if (ctx.gameover) return resolve(moves);
      if (!isActive || position === answered) return;
      answered = position;
      const choices = legalMoves(G.board, G.hand, G.owesSwap);
      const [name, ...parameters] = choices[Math.floor(Math.random() * choices.length)];
      moves += 1;
      client.moves[name](...parameters);
    });
  });
}

/** Create a two-player match, join both seats and play it to its end. Return its count of moves. */
async function playGame() {
  const { matchID } = await lobby.createMatch(game.name, { numPlayers: 2 });
  const clients = [await join(matchID, "0"), await join(matchID, "1")];
  const [first, second] = await Promise.all(clients.map(playSeat));
  for (const client of clients) client.stop();
  return first + second;
}

/** Play `count` games, `atOnce` at a time, and return their count of moves. */
async function playGames(count, atOnce) {
  let unplayed = count;
  let moves = 0;
  const playInTurn = async () => {
    while (unplayed-- > 0) {
      const played = await playGame();
      moves += played;
    }
  };
  await Promise.all(Array.from({ length: atOnce }, playInTurn));
  return moves;
}

createServer(async (request, response) => {
  const query = new URL(request.url, server).searchParams;
  response.end(String(await playGames(Number(query.get("games")), Number(query.get("at_once")))));
}).listen(Number(port), "127.0.0.1", () => console.log("Listening"));
