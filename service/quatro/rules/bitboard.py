"""A board as bit planes in one integer, so that a few shifts test every colour and number.

A plane has a bit set for each cell that holds one colour, or one number. Planes 0-3 are the colours
and 4-9 the numbers, 64 bits each. A cell is bit `8 * column + row`. Rows 6-7 and column 7 stay
empty, so no line can run from one column or plane into the next.

Here `planes` is that integer. `filled`, `alike` and `cells` are sets of cells, each laid out like
one plane, and `filled` has every cell that holds a tile.
"""

from typing import Literal, NamedTuple

from quatro.rules.tiles import ACTION, COLOR, COLORS, NUMBER, TILES, Tile

COLUMNS = 7
ROWS = 6
PLANES = 10
# The bits from one cell of a line to the next: across, up, and along the two diagonals.
LINE_STEPS = (8, 1, 9, 7)

BOTTOM = sum(1 << 8 * column for column in range(COLUMNS))  # The cells of row 0.
CELLS = BOTTOM * 0x3F  # All 42 cells.
EVERY_PLANE = sum(1 << 64 * plane for plane in range(PLANES))  # The first bit of each plane.
# Each column's cells, in every plane.
IN_COLUMN = tuple(EVERY_PLANE * 0x3F << 8 * column for column in range(COLUMNS))

# For each tile: where its two planes begin, its bits in the first cell, and whether it pushes.
COLOR_SHIFT = tuple(64 * COLORS.index(COLOR[tile]) for tile in TILES)
NUMBER_SHIFT = tuple(64 * (len(COLORS) + NUMBER[tile]) for tile in TILES)
BITS = tuple(1 << COLOR_SHIFT[tile] | 1 << NUMBER_SHIFT[tile] for tile in TILES)
PUSHES = tuple(ACTION[tile] == "push" for tile in TILES)

_ABOVE_BOTTOM = CELLS ^ BOTTOM
_COLUMN_FLAGS = BOTTOM << 6  # The spare bit above each column.
_COLUMNS_BY_FLAGS = {
    sum(0x40 << 8 * column for column in columns): columns
    for columns in (
        tuple(column for column in range(COLUMNS) if subset >> column & 1)
        for subset in range(1 << COLUMNS)
    )
}


class Line(NamedTuple):
    """Four in a row: what the tiles share, and the cells that they are in."""

    match: Literal["color", "number"]
    cells: tuple[tuple[int, int], ...]  # Each is (column, row).


def has_line(planes: int) -> bool:
    """Return True if four tiles in a row share a colour or a number."""
    across = planes & planes >> 8
    up = planes & planes >> 1
    rising = planes & planes >> 9
    falling = planes & planes >> 7
    return bool(
        across & across >> 16 or up & up >> 2 or rising & rising >> 18 or falling & falling >> 14
    )


def first_line(planes: int) -> Line | None:
    """Return a line of four, or None. Of several, the same one is always chosen."""
    for step in LINE_STEPS:
        pairs = planes & planes >> step
        if starts := pairs & pairs >> 2 * step:
            plane, cell = divmod((starts & -starts).bit_length() - 1, 64)
            cells = tuple(divmod(cell + index * step, 8) for index in range(4))
            return Line("color" if plane < len(COLORS) else "number", cells)
    return None


def swap_columns(planes: int, left: int, right: int) -> int:
    """Return the planes with two columns exchanged. `left` must be less than `right`."""
    distance = 8 * (right - left)
    difference = (planes ^ planes >> distance) & IN_COLUMN[left]
    return planes ^ difference ^ difference << distance


def push_column(planes: int, column: int) -> int:
    """Return the planes with a column's bottom tile removed and the rest moved down one row."""
    moving = planes & IN_COLUMN[column]
    return planes ^ moving | moving >> 1 & IN_COLUMN[column]


def fitting_cells(planes: int, filled: int, tile: Tile) -> int:
    """Return the cells, at most one in each column, on which `tile` may legally land."""
    alike = (planes >> COLOR_SHIFT[tile] | planes >> NUMBER_SHIFT[tile]) & CELLS
    return matching_cells(alike, filled, PUSHES[tile])


def matching_cells(alike: int, filled: int, pushes: bool) -> int:
    """Return the cells, at most one in each column, on which a tile may legally land.

    `alike` has the cells whose tiles share its colour or its number, and `pushes` says whether it
    is a push tile.
    """
    near = alike | alike << 1 | alike >> 1
    beside_alike = near << 8 | near >> 8
    near = filled | filled << 1
    alone = BOTTOM & ~(near << 8 | near >> 8)  # Bottom cells with no tile in the next columns.
    if pushes:
        # The column's top tile ends up below the push tile, unless it was also the bottom one and
        # fell out.
        return push_landings(filled) & (beside_alike | alike & _ABOVE_BOTTOM | alone)
    return filled + BOTTOM & CELLS & (beside_alike | alike << 1 | alone)


def push_landings(filled: int) -> int:
    """Return the cell in each column on which a push tile would land.

    That is where the column's top tile was, or the bottom of an empty column.
    """
    free = filled + BOTTOM
    return free >> 1 & filled | free & BOTTOM


def columns_of(cells: int) -> tuple[int, ...]:
    """Return the numbers of the columns that hold any of `cells`."""
    # The addition carries into the spare bit above each column that has a cell.
    return _COLUMNS_BY_FLAGS[cells + CELLS & _COLUMN_FLAGS]
