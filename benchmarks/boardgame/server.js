// Serve the game with boardgame.io on loopback: `node server.js PORT [FOLDER]`.
// Matches are kept in memory, or by the library's FlatFile store if a folder is given.

const { FlatFile, Server } = require("boardgame.io/server");
const game = require("./game.js");

const [port, dir] = process.argv.slice(2);
const server = Server({ games: [game], origins: [], db: dir ? new FlatFile({ dir }) : undefined });
// The library has no option for the host, but hands `port` to Node's `listen`, which takes one.
server.run({ port: { host: "127.0.0.1", port: Number(port) } }, () => console.log("Listening"));
