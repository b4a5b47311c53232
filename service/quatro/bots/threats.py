"""Which tiles would win on a board, swaps and pushes included. Every bot's inner loop.

A position is its ten colour and number planes, then its filled cells. Where a plane can be
completed depends on that plane alone, and a drop changes only two, so the answers are remembered
by plane. A set of tiles is an integer with a bit for each.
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

MOST_REMEMBERED = 60_000

_PLANES_OF = tuple((COLOR_SHIFT[tile] // 64, NUMBER_SHIFT[tile] // 64) for tile in TILES)
_COLUMN = tuple(0x3F << 8 * column for column in range(COLUMNS))


def tile_set(tiles: Iterable[Tile]) -> int:
    return sum(1 << tile for tile in tiles)


def tiles_in(tiles: int) -> Iterator[Tile]:
    while tiles:
        lowest = tiles & -tiles
        yield lowest.bit_length() - 1
        tiles ^= lowest


SWAP_TILES, PUSH_TILES, MINUS_TILES = (
    tile_set(tile for tile in TILES if ACTION[tile] == action)
    for action in ("swap", "push", "minus_two")
)
_IN_PLANE = [tile_set(t for t in TILES if plane in _PLANES_OF[t]) for plane in range(PLANES)]


def _with_planes(tiles: int) -> list[tuple[int, int, int]]:
    return [(1 << tile, *_PLANES_OF[tile]) for tile in tiles_in(tiles)]


_SWAPPERS, _PUSHERS = _with_planes(SWAP_TILES), _with_planes(PUSH_TILES)
_SWAPPERS_IN = [_with_planes(tiles & SWAP_TILES) for tiles in _IN_PLANE]

# One plane is laid out in 29 lanes of 64 bits: as it is, after each swap, and after each push.
_ORDERS = [list(range(COLUMNS))] + [
    [
        {swap.left: swap.right, swap.right: swap.left}.get(column, column)
        for column in range(COLUMNS)
    ]
    for swap in SWAPS
]
_PUSH_LANES = 64 * len(_ORDERS)
_SPREAD = [
    [
        sum(stack << 64 * lane + 8 * order[column] for lane, order in enumerate(_ORDERS))
        + sum(
            stack >> (pushed == column) << _PUSH_LANES + 64 * pushed + 8 * column
            for pushed in range(COLUMNS)
        )
        for stack in range(64)
    ]
    for column in range(COLUMNS)
]
_EVERY_LANE = sum(CELLS << 64 * lane for lane in range(len(_ORDERS) + COLUMNS))
_SWAP_LANES = (1 << _PUSH_LANES) - 1
_MOVED_BY = [
    (
        8 * (COLUMNS - 1 - distance),
        sum(
            _COLUMN[order[column]] << 64 * lane
            for lane, order in enumerate(_ORDERS)
            for column in range(COLUMNS)
            if order[column] - column == distance
        ),
    )
    for distance in range(1 - COLUMNS, COLUMNS)
]

# What is remembered of a plane is five sets of cells, 64 bits apart.
_BY_SWAP, _ANY_SWAP, _BY_PUSH, _ANY_PUSH = 64, 128, 192, 256
_FOR_DROPS = 1 | 1 << _BY_SWAP | 1 << _ANY_SWAP
_FOR_PUSHES = 1 << _BY_PUSH | 1 << _ANY_PUSH


def _completions(plane: int) -> int:
    """Where a tile of this plane wins: at once, by a swap, or by a push; and where any does."""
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
    fourth, lines = fourth >> _PUSH_LANES, lines >> _PUSH_LANES
    for column, cells in enumerate(_COLUMN if fourth else ()):
        found |= (fourth >> 64 * column & cells) << _BY_PUSH
        if lines >> 64 * column & CELLS:
            found |= cells << _ANY_PUSH
    return found


class _Completions(dict[int, int]):
    def __missing__(self, plane: int) -> int:
        if len(self) >= MOST_REMEMBERED:
            self.clear()
        found = self[plane] = _completions(plane)
        return found


_COMPLETIONS = _Completions()


def to_position(board: Board) -> Position:
    return (*(board.planes >> 64 * plane & CELLS for plane in range(PLANES)), board.filled)


def winning_tiles(position: Position) -> int:
    """The tiles, wherever they are now, that would win here at once."""
    filled = position[PLANES]
    asked = (filled + BOTTOM) * _FOR_DROPS | bits.push_landings(filled) * _FOR_PUSHES
    winners = 0
    for plane in range(PLANES):
        found = _COMPLETIONS[position[plane]]
        if not found or not (found := found & asked):
            continue
        if found & CELLS:
            winners |= _IN_PLANE[plane] & ~PUSH_TILES
        if found >> _BY_PUSH & CELLS:
            winners |= _IN_PLANE[plane] & PUSH_TILES
        # These make their line away from where they land, so they must still match there.
        anywhere = found >> _ANY_SWAP & CELLS
        if cells := anywhere or found >> _BY_SWAP & CELLS:
            for bit, color, number in _SWAPPERS if anywhere else _SWAPPERS_IN[plane]:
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
    """Each column that the tile fits, and the position after its drop."""
    color, number = _PLANES_OF[tile]
    pushes = PUSHES[tile]
    fitting = matching_cells(position[color] | position[number], position[PLANES], pushes)
    for column in bits.columns_of(fitting):
        after = [bits.lowered(plane, column) for plane in position] if pushes else list(position)
        cell = fitting & _COLUMN[column]
        after[color] |= cell
        after[number] |= cell
        after[PLANES] |= cell
        yield column, tuple(after)


def swap_columns(position: Position, swap: Swap) -> Position:
    return tuple([bits.swapped(plane, swap.left, swap.right) for plane in position])
