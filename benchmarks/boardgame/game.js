// One round of UNO Quatro, as a boardgame.io game. `G` is the library's name for a game's state.

const { INVALID_MOVE } = require("boardgame.io/core");
const { ACTION, COLUMNS, TILES, canPlaceAny, fits, hasLine } = require("./rules.js");

const HAND_SIZE = 3;
const MAX_TURNS = 500;

/** Return a plain copy of the board, because each read of `G` in a move goes through a proxy. */
function readBoard(G) {
  return G.board.map((stack) => stack.slice());
}

/** Remove a random tile from the array, and return it. */
function takeRandom(tiles, random) {
  return tiles.splice(random.Die(tiles.length) - 1, 1)[0];
}

/** Draw tiles from the bag until the seat's hand has `size` of them, or the bag is empty. */
function drawUpTo(G, random, seat, size) {
  const hand = G.hands[seat];
  if (hand.length >= size) return;
  // A sorted bag gives the same draws as Quatro's, so a test can compare whole games.
  const bag = G.bag.slice().sort((one, other) => one - other);
  while (hand.length < size && bag.length) hand.push(takeRandom(bag, random));
  G.bag = bag;
}

/** Refill the mover's hand and pass the turn to the next seat with tiles, or end in a draw. */
function endTurn({ G, ctx, random, events }, board) {
  let seat = Number(ctx.currentPlayer);
  do {
    drawUpTo(G, random, seat, HAND_SIZE);
    G.turnsPlayed += 1;
    const canGoOn = canPlaceAny(board, G.bag) || G.hands.some((hand) => canPlaceAny(board, hand));
    if (G.turnsPlayed >= MAX_TURNS || !canGoOn) return events.endGame({ winner: null });
    seat = (seat + 1) % ctx.numPlayers;
  } while (!G.hands[seat].length);
  events.endTurn({ next: String(seat) });
}

/** Drop a tile into a column, and then win, await a swap or end the turn. */
function place(context, tile, column) {
  const { G, ctx, random, events } = context;
  const seat = Number(ctx.currentPlayer);
  const board = readBoard(G);
  const index = G.hands[seat].indexOf(tile);
  if (G.owesSwap || index < 0 || !COLUMNS.includes(column) || !fits(board, tile, column)) {
    return INVALID_MOVE;
  }
  G.hands[seat].splice(index, 1);
  if (ACTION[tile] === "push" && board[column].length) G.bag.push(board[column].shift());
  board[column].push(tile);
  G.board[column] = board[column];
  if (hasLine(board)) {
    events.endGame({ winner: seat });
  } else if (ACTION[tile] === "swap") {
    G.owesSwap = true;
  } else {
    if (ACTION[tile] === "minus_two") {
      const victim = G.hands[(seat + 1) % ctx.numPlayers];
      while (victim.length > 1) G.bag.push(takeRandom(victim, random));
    }
    endTurn(context, board);
  }
}

/** Exchange two columns after a swap tile, and then win or end the turn. */
function swap(context, left, right) {
  const { G, ctx, events } = context;
  if (!G.owesSwap || !COLUMNS.includes(left) || !COLUMNS.includes(right) || left === right) {
    return INVALID_MOVE;
  }
  const board = readBoard(G);
  [board[left], board[right]] = [board[right], board[left]];
  G.board = board;
  G.owesSwap = false;
  if (hasLine(board)) events.endGame({ winner: Number(ctx.currentPlayer) });
  else endTurn(context, board);
}

/** Put a tile into the bag and draw one, when none fits. The turn ends unless the new one does. */
function exchange(context, tile) {
  const { G, ctx, random } = context;
  const seat = Number(ctx.currentPlayer);
  const [board, hand] = [readBoard(G), G.hands[seat]];
  if (G.owesSwap || !hand.includes(tile) || canPlaceAny(board, hand)) return INVALID_MOVE;
  G.bag.push(...hand.splice(hand.indexOf(tile), 1));
  drawUpTo(G, random, seat, hand.length + 1);
  if (!canPlaceAny(board, hand)) endTurn(context, board);
}

/** Return the state at the start: an empty board, and three tiles in each hand. */
function setup({ ctx, random }) {
  const G = {
    board: COLUMNS.map(() => []),
    hands: Array.from({ length: ctx.numPlayers }, () => []),
    bag: TILES,
    owesSwap: false,
    turnsPlayed: 0,
  };
  for (const seat of G.hands.keys()) drawUpTo(G, random, seat, HAND_SIZE);
  return G;
}

/** Return what one player may see, which leaves out the bag and the other hands. */
function playerView({ G, playerID }) {
  return {
    board: G.board,
    hand: G.hands[playerID] ?? [],
    handSizes: G.hands.map((hand) => hand.length),
    bagSize: G.bag.length,
    owesSwap: G.owesSwap,
  };
}

module.exports = {
  name: "quatro",
  minPlayers: 2,
  maxPlayers: 4,
  setup,
  playerView,
  // Every move needs the secret state, so none can run ahead on the client.
  moves: {
    place: { move: place, client: false },
    swap: { move: swap, client: false },
    exchange: { move: exchange, client: false, redact: true },
  },
  // Quatro has no undo, and keeping the states for one would cost the server time.
  disableUndo: true,
};
