// The tiles and the board of UNO Quatro, for the game that boardgame.io serves.
// A tile is its index in CODES, and a board is seven arrays of tiles, each bottom first.

const CODES = `
  R0  R1P R1S R2  R2M R3P R3S R4  R4S R5  R5M
  G0M G1  G1S G2  G2S G3  G3P G4  G4M G5S G5P
  B0  B1  B1M B2S B2P B3  B3S B4P B4S B5  B5M
  Y0S Y1  Y1M Y2  Y2P Y3  Y3M Y4P Y4S Y5  Y5S
`
  .trim()
  .split(/\s+/);
const TILES = [...CODES.keys()];
const ACTION = CODES.map((code) => ({ S: "swap", P: "push", M: "minus_two" })[code[2]]);
// A tile has one bit for its colour and one for its number, so tiles that match share a bit.
const TRAITS = CODES.map((code) => (1 << "RGBY".indexOf(code[0])) | (16 << Number(code[1])));

const COLUMNS = [0, 1, 2, 3, 4, 5, 6];
const ROWS = 6;
const SWAPS = COLUMNS.flatMap((left) => COLUMNS.slice(left + 1).map((right) => [left, right]));
const LINE_STEPS = [
  [1, 0],
  [0, 1],
  [1, 1],
  [1, -1],
];

/** Return the traits of the tile in a cell, or 0 if the cell is empty or off the board. */
function traitsAt(board, column, row) {
  if (column < 0 || column >= board.length || row < 0 || row >= board[column].length) return 0;
  return TRAITS[board[column][row]];
}

/** Return true if the tile may be dropped into the column: it touches nothing, or a match. */
function fits(board, tile, column) {
  const height = board[column].length;
  const pushes = ACTION[tile] === "push" && height > 0;
  const row = pushes ? height - 1 : height;
  if (row >= ROWS) return false;
  // The old top tile ends up below the new one, unless a push made it fall out.
  let touched = row > 0 ? traitsAt(board, column, height - 1) : 0;
  for (let near = row - 1; near <= row + 1; near++) {
    touched |= traitsAt(board, column - 1, near) | traitsAt(board, column + 1, near);
  }
  return touched === 0 || (touched & TRAITS[tile]) !== 0;
}

/** Return true if at least one of the tiles fits somewhere. */
function canPlaceAny(board, tiles) {
  return tiles.some((tile) => COLUMNS.some((column) => fits(board, tile, column)));
}

/** Return true if four tiles in a row share a colour or a number. */
function hasLine(board) {
  for (const column of COLUMNS) {
    for (let row = 0; row < board[column].length; row++) {
      for (const [across, up] of LINE_STEPS) {
        let shared = traitsAt(board, column, row);
        for (let step = 1; step < 4 && shared; step++) {
          shared &= traitsAt(board, column + step * across, row + step * up);
        }
        if (shared) return true;
      }
    }
  }
  return false;
}

/** Return the moves that a hand allows, each as its name followed by its arguments. */
function legalMoves(board, hand, owesSwap) {
  if (owesSwap) return SWAPS.map((pair) => ["swap", ...pair]);
  const places = hand.flatMap((tile) =>
    COLUMNS.filter((column) => fits(board, tile, column)).map((column) => ["place", tile, column]),
  );
  return places.length ? places : hand.map((tile) => ["exchange", tile]);
}

module.exports = { ACTION, COLUMNS, TILES, canPlaceAny, fits, hasLine, legalMoves };
