"""The board: where tiles fit, where they land, and what makes a line."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from quatro.rules import bitboard
from quatro.rules.bitboard import BITS, COLUMNS, PUSHES, ROWS, Line
from quatro.rules.picture import draw_svg
from quatro.rules.tiles import Tile, tile_codes

__all__ = ["COLUMNS", "EMPTY", "ROWS", "Board", "Line"]

_AS_BYTE = tuple(bytes([tile]) for tile in range(len(BITS)))


class Board:
    """The tiles on the board. A board is immutable, so a move returns a new one.

    `columns` holds each column's tiles, bottom first. `planes` and `filled` hold the same position
    in the form that `bitboard` describes.
    """

    __slots__ = ("columns", "filled", "planes")

    def __init__(self, columns: tuple[bytes, ...], planes: int, filled: int) -> None:
        self.columns = columns
        self.planes = planes
        self.filled = filled

    @staticmethod
    def from_columns(columns: Iterable[Iterable[Tile]]) -> Board:
        """Build a board from each column's tiles, bottom first. Nothing is validated."""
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
        """Return the SVG picture that a notebook shows for this board."""
        return self.picture()

    def picture(
        self,
        *,
        last: Iterable[tuple[int, int]] = (),
        swapped: Iterable[int] = (),
        hand: Sequence[Tile] = (),
    ) -> str:
        """Return an SVG picture of the board, with any winning line marked and `hand` below it.

        `last` holds the (column, row) cells of the last drop, and `swapped` the two columns that
        the last move exchanged. Both are marked too.
        """
        return draw_svg(self.columns, self.line(), sorted(last), sorted(swapped), hand)

    def tiles(self) -> bytes:
        """Return every tile on the board, one to a byte."""
        return b"".join(self.columns)

    def legal_columns(self, tile: Tile) -> tuple[int, ...]:
        """Return the columns in which `tile` may be placed."""
        return bitboard.columns_of(bitboard.fitting_cells(self.planes, self.filled, tile))

    def can_place_any(self, tiles: Iterable[Tile]) -> bool:
        """Return True if at least one of these tiles may be placed somewhere."""
        for tile in tiles:  # noqa: SIM110 - a generator would double the cost of this hot check
            if bitboard.fitting_cells(self.planes, self.filled, tile):
                return True
        return False

    def place(self, tile: Tile, column: int) -> Board:
        """Return the board after `tile` is dropped into `column`, and has pushed if it can.

        This does not check that the move is legal.
        """
        columns = list(self.columns)
        stack, planes = columns[column], self.planes
        if stack and PUSHES[tile]:
            stack, planes = stack[1:], bitboard.push_column(planes, column)
        cell = 8 * column + len(stack)
        columns[column] = stack + _AS_BYTE[tile]
        return Board(tuple(columns), planes | BITS[tile] << cell, self.filled | 1 << cell)

    def swap(self, left: int, right: int) -> Board:
        """Return the board with two columns exchanged. They may be given in either order."""
        if left > right:
            left, right = right, left
        columns = list(self.columns)
        columns[left], columns[right] = columns[right], columns[left]
        return Board(
            tuple(columns),
            bitboard.swap_columns(self.planes, left, right),
            bitboard.swap_columns(self.filled, left, right),
        )

    def has_line(self) -> bool:
        """Return True if four tiles in a row share a colour or a number."""
        return bitboard.has_line(self.planes)

    def line(self) -> Line | None:
        """Return the board's four in a row, or None. Of several, the same one is always chosen."""
        return bitboard.first_line(self.planes)

    def neighbours_of_top(self, column: int) -> list[Tile]:
        """Return the tiles that touch a column's top tile, in any of the eight directions."""
        row = len(self.columns[column]) - 1
        return [
            tile
            for other in range(max(column - 1, 0), min(column + 2, COLUMNS))
            for height, tile in enumerate(self.columns[other])
            if abs(height - row) <= 1 and (other, height) != (column, row)
        ]


@lru_cache(maxsize=8192)
def _stack_planes(stack: bytes) -> int:
    """Return the bit planes of one column's tiles, as if they stood in column 0."""
    return sum(BITS[tile] << row for row, tile in enumerate(stack))


EMPTY = Board.from_columns([b""] * COLUMNS)
