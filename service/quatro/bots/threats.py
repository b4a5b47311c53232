"""Finds the tiles that would win on a board, swaps and pushes included.

This is every bot's inner loop. A threat is a tile that would win at once. A position is a tuple of
the ten colour and number planes of `rules.bitboard`, and then the filled cells. A set of tiles is
an integer with a bit for each tile.

Where a plane can be completed depends on that plane alone, and a drop changes only two planes, so
the answers are cached by plane.
"""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from quatro.rules import ACTION, COLUMNS, SWAPS, TILES, Board, Swap, Tile
from quatro.rules import bitboard as bits
from quatro.rules.bitboard import (
    BOTTOM,
    CELLS,
    COLOR_SHIFT,
    NUMBER_SHIFT,
    PLANES,
    PUSHES,
    matching_cells,
)

Position: TypeAlias = tuple[int, ...]

MAX_CACHED_PLANES = 60_000

# Each tile's colour plane and number plane.
_PLANES_OF = tuple((COLOR_SHIFT[tile] // 64, NUMBER_SHIFT[tile] // 64) for tile in TILES)
_COLUMN_CELLS = tuple(0x3F << 8 * column for column in range(COLUMNS))


def tile_set(tiles: Iterable[Tile]) -> int:
    """Return these distinct tiles as a set: an integer with a bit for each."""
    return sum(1 << tile for tile in tiles)


def tiles_in(tiles: int) -> Iterator[Tile]:
    """Yield each tile whose bit is set in a tile set, the lowest first."""
    while tiles:
        lowest = tiles & -tiles
        yield lowest.bit_length() - 1
        tiles ^= lowest


SWAP_TILES, PUSH_TILES, MINUS_TILES = (
    tile_set(tile for tile in TILES if ACTION[tile] == action)
    for action in ("swap", "push", "minus_two")
)
_TILES_IN_PLANE = [tile_set(t for t in TILES if plane in _PLANES_OF[t]) for plane in range(PLANES)]


def _tiles_with_planes(tiles: int) -> list[tuple[int, int, int]]:
    """Return (its bit, its colour plane, its number plane) for each tile in a tile set."""
    return [(1 << tile, *_PLANES_OF[tile]) for tile in tiles_in(tiles)]


_SWAPPERS, _PUSHERS = _tiles_with_planes(SWAP_TILES), _tiles_with_planes(PUSH_TILES)
_SWAPPERS_IN_PLANE = [_tiles_with_planes(tiles & SWAP_TILES) for tiles in _TILES_IN_PLANE]

# To test every swap and push at once, one plane is laid out in 29 lanes of 64 bits: as it is, after
# each of the 21 swaps, and after a push in each of the 7 columns.
_COLUMN_ORDERS = [list(range(COLUMNS))] + [
    [
        {swap.left: swap.right, swap.right: swap.left}.get(column, column)
        for column in range(COLUMNS)
    ]
    for swap in SWAPS
]
_PUSH_LANES_SHIFT = 64 * len(_COLUMN_ORDERS)
# _SPREAD[column][stack] is what one column's bits add to all the lanes.
_SPREAD = [
    [
        sum(stack << 64 * lane + 8 * order[column] for lane, order in enumerate(_COLUMN_ORDERS))
        + sum(
            stack >> (pushed == column) << _PUSH_LANES_SHIFT + 64 * pushed + 8 * column
            for pushed in range(COLUMNS)
        )
        for stack in range(64)
    ]
    for column in range(COLUMNS)
]
_EVERY_LANE = sum(CELLS << 64 * lane for lane in range(len(_COLUMN_ORDERS) + COLUMNS))
_SWAP_LANES = (1 << _PUSH_LANES_SHIFT) - 1
# For each distance that a swap can move a column: the shift that helps to move it back, and the
# cells in the lanes that have moved that far.
_MOVED_BY = [
    (
        8 * (COLUMNS - 1 - distance),
        sum(
            _COLUMN_CELLS[order[column]] << 64 * lane
            for lane, order in enumerate(_COLUMN_ORDERS)
            for column in range(COLUMNS)
            if order[column] - column == distance
        ),
    )
    for distance in range(1 - COLUMNS, COLUMNS)
]

# A plane's completions are five sets of cells, 64 bits apart. These are the last four's shifts.
_BY_SWAP, _ANY_SWAP, _BY_PUSH, _ANY_PUSH = 64, 128, 192, 256
_FOR_DROPS = 1 | 1 << _BY_SWAP | 1 << _ANY_SWAP
_FOR_PUSHES = 1 << _BY_PUSH | 1 << _ANY_PUSH


def _find_completions(plane: int) -> int:
    """Return the cells on which a drop would lead to a line in this colour or number plane.

    The result packs five sets of cells. On the first three kinds, a tile of this plane completes a
    line: at once (the lowest bits), after a swap (`_BY_SWAP`), or after its own push (`_BY_PUSH`).
    On the other two, any swap tile (`_ANY_SWAP`) or any push tile (`_ANY_PUSH`) wins, by lining up
    tiles that are already on the board.

    Whether a tile can land on those cells is not checked here.
    """
    if plane.bit_count() < 3:
        return 0
    lanes = 0
    for spread, stack in zip(_SPREAD, plane.to_bytes(COLUMNS, "little"), strict=True):
        lanes |= spread[stack]
    fourth = lanes << 1 & lanes << 2 & lanes << 3
    for step in (7, 8, 9):
        before, after = lanes << step, lanes >> step
        fourth |= before & before << step & (before << 2 * step | after)
        fourth |= after & after >> step & (after >> 2 * step | before)
    fourth &= _EVERY_LANE
    if not fourth:
        return 0
    lines, unswapped = fourth & lanes, 0
    for shift, cells in _MOVED_BY:
        unswapped |= (fourth & cells) << shift
    unswapped >>= 8 * (COLUMNS - 1)
    for half in (1024, 512, 256, 128, 64):
        unswapped |= unswapped >> half
    found = fourth & CELLS | (unswapped & CELLS) << _BY_SWAP
    if lines & _SWAP_LANES:
        found |= CELLS << _ANY_SWAP
    fourth, lines = fourth >> _PUSH_LANES_SHIFT, lines >> _PUSH_LANES_SHIFT
    for column, cells in enumerate(_COLUMN_CELLS if fourth else ()):
        found |= (fourth >> 64 * column & cells) << _BY_PUSH
        if lines >> 64 * column & CELLS:
            found |= cells << _ANY_PUSH
    return found


class _CompletionCache(dict[int, int]):
    """A cache of `_find_completions` by plane, which empties itself when it is full."""

    def __missing__(self, plane: int) -> int:
        """Compute, cache and return the completions of a plane that is not cached."""
        if len(self) >= MAX_CACHED_PLANES:
            self.clear()
        found = self[plane] = _find_completions(plane)
        return found


_COMPLETIONS = _CompletionCache()


def to_position(board: Board) -> Position:
    """Split a board into a position: its ten planes, and then its filled cells."""
    return (*(board.planes >> 64 * plane & CELLS for plane in range(PLANES)), board.filled)


def winning_tiles(position: Position) -> int:
    """Return the set of tiles that would win in one turn here, wherever those tiles are now."""
    filled = position[PLANES]
    reachable = (filled + BOTTOM) * _FOR_DROPS | bits.push_landings(filled) * _FOR_PUSHES
    winners = 0
    for plane in range(PLANES):
        found = _COMPLETIONS[position[plane]]
        if not found or not (found := found & reachable):
            continue
        if found & CELLS:
            winners |= _TILES_IN_PLANE[plane] & ~PUSH_TILES
        if found >> _BY_PUSH & CELLS:
            winners |= _TILES_IN_PLANE[plane] & PUSH_TILES
        # Swap and push tiles can make a line away from where they land, so they must still match a
        # neighbour there.
        anywhere = found >> _ANY_SWAP & CELLS
        if cells := anywhere or found >> _BY_SWAP & CELLS:
            for bit, color, number in _SWAPPERS if anywhere else _SWAPPERS_IN_PLANE[plane]:
                alike = position[color] | position[number]
                if not winners & bit and cells & matching_cells(alike, filled, pushes=False):
                    winners |= bit
        if cells := found >> _ANY_PUSH:
            for bit, color, number in _PUSHERS:
                alike = position[color] | position[number]
                if cells & matching_cells(alike, filled, pushes=True):
                    winners |= bit
    return winners


def legal_drops(position: Position, tile: Tile) -> Iterator[tuple[int, Position]]:
    """Yield each column that the tile fits, with the position after it is dropped there."""
    color, number = _PLANES_OF[tile]
    pushes = PUSHES[tile]
    fitting = matching_cells(position[color] | position[number], position[PLANES], pushes)
    for column in bits.columns_of(fitting):
        after = (
            [bits.push_column(plane, column) for plane in position] if pushes else list(position)
        )
        cell = fitting & _COLUMN_CELLS[column]
        after[color] |= cell
        after[number] |= cell
        after[PLANES] |= cell
        yield column, tuple(after)


def swap_columns(position: Position, swap: Swap) -> Position:
    """Return the position with the swap's two columns exchanged."""
    return tuple([bits.swap_columns(plane, swap.left, swap.right) for plane in position])
