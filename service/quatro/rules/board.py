"""The rack: where tiles fit, where they land, and what makes a line."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from quatro.rules import bitboard
from quatro.rules.bitboard import BITS, COLUMNS, PUSHES, ROWS, Line
from quatro.rules.picture import draw
from quatro.rules.tiles import Tile, tile_codes

__all__ = ["COLUMNS", "EMPTY", "ROWS", "Board", "Line"]

_AS_BYTE = tuple(bytes([tile]) for tile in range(len(BITS)))


class Board:
    """An immutable position. `columns` holds each column's tiles, bottom first."""

    __slots__ = ("columns", "filled", "planes")

    def __init__(self, columns: tuple[bytes, ...], planes: int, filled: int) -> None:
        self.columns = columns
        self.planes = planes
        self.filled = filled

    @staticmethod
    def from_columns(columns: Iterable[Iterable[Tile]]) -> Board:
        stacks = tuple(map(bytes, columns))
        planes = filled = 0
        for stack in reversed(stacks):
            planes = planes << 8 | _stack_planes(stack)
            filled = filled << 8 | (1 << len(stack)) - 1
        return Board(stacks, planes, filled)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and self.columns == other.columns

    def __hash__(self) -> int:
        return hash(self.columns)

    def __repr__(self) -> str:
        return f"<Board {' | '.join(' '.join(tile_codes(stack)) for stack in self.columns)}>"

    def _repr_svg_(self) -> str:
        """How a notebook shows a board."""
        return self.picture()

    def picture(
        self,
        *,
        last: Iterable[tuple[int, int]] = (),
        swapped: Iterable[int] = (),
        hand: Sequence[Tile] = (),
    ) -> str:
        """An SVG document, with the winning line marked and `hand` under the rack.

        `last` holds the (column, row) cells of the last drop, and `swapped` the two columns that
        the last move exchanged.
        """
        return draw(self.columns, self.line(), sorted(last), sorted(swapped), hand)

    def tiles(self) -> bytes:
        return b"".join(self.columns)

    def legal_columns(self, tile: Tile) -> tuple[int, ...]:
        """The columns in which `tile` may be placed."""
        return bitboard.columns_of(bitboard.fitting_cells(self.planes, self.filled, tile))

    def takes_any(self, tiles: Iterable[Tile]) -> bool:
        for tile in tiles:  # noqa: SIM110 - a generator would double the cost of this hot check
            if bitboard.fitting_cells(self.planes, self.filled, tile):
                return True
        return False

    def place(self, tile: Tile, column: int) -> Board:
        """The board after the drop, with a push tile's push. Does not check that it fits."""
        columns = list(self.columns)
        stack, planes = columns[column], self.planes
        if stack and PUSHES[tile]:
            stack, planes = stack[1:], bitboard.lowered(planes, column)
        cell = 8 * column + len(stack)
        columns[column] = stack + _AS_BYTE[tile]
        return Board(tuple(columns), planes | BITS[tile] << cell, self.filled | 1 << cell)

    def swap(self, left: int, right: int) -> Board:
        if left > right:
            left, right = right, left
        columns = list(self.columns)
        columns[left], columns[right] = columns[right], columns[left]
        return Board(
            tuple(columns),
            bitboard.swapped(self.planes, left, right),
            bitboard.swapped(self.filled, left, right),
        )

    def has_line(self) -> bool:
        return bitboard.has_line(self.planes)

    def line(self) -> Line | None:
        """Four in a row, if the board has them; the same four whenever it has several."""
        return bitboard.first_line(self.planes)

    def around_top(self, column: int) -> list[Tile]:
        """The tiles that touch a column's top tile."""
        row = len(self.columns[column]) - 1
        return [
            tile
            for other in range(max(column - 1, 0), min(column + 2, COLUMNS))
            for height, tile in enumerate(self.columns[other])
            if abs(height - row) <= 1 and (other, height) != (column, row)
        ]


@lru_cache(maxsize=8192)
def _stack_planes(stack: bytes) -> int:
    return sum(BITS[tile] << row for row, tile in enumerate(stack))


EMPTY = Board.from_columns([b""] * COLUMNS)
