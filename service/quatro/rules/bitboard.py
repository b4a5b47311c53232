"""A board as bit planes in one integer, so that a few shifts test every colour and number.

Planes 0-3 are the colours and 4-9 the numbers, 64 bits each. A cell is bit `8 * column + row`.
Rows 6-7 and column 7 stay empty, so no line can run from one column or plane into the next.
"""

from typing import Literal, NamedTuple

from quatro.rules.tiles import ACTION, COLOR, COLORS, NUMBER, TILES, Tile

COLUMNS = 7
ROWS = 6
PLANES = 10
STEPS = (8, 1, 9, 7)  # across, up, and the two diagonals

BOTTOM = sum(1 << 8 * column for column in range(COLUMNS))
CELLS = BOTTOM * 0x3F
EVERY_PLANE = sum(1 << 64 * plane for plane in range(PLANES))
IN_COLUMN = tuple(EVERY_PLANE * 0x3F << 8 * column for column in range(COLUMNS))

COLOR_SHIFT = tuple(64 * COLORS.index(COLOR[tile]) for tile in TILES)
NUMBER_SHIFT = tuple(64 * (len(COLORS) + NUMBER[tile]) for tile in TILES)
BITS = tuple(1 << COLOR_SHIFT[tile] | 1 << NUMBER_SHIFT[tile] for tile in TILES)
PUSHES = tuple(ACTION[tile] == "push" for tile in TILES)

_ABOVE_BOTTOM = CELLS ^ BOTTOM
_FLAGS = BOTTOM << 6
_COLUMNS_OF = {
    sum(0x40 << 8 * column for column in columns): columns
    for columns in (
        tuple(column for column in range(COLUMNS) if subset >> column & 1)
        for subset in range(1 << COLUMNS)
    )
}


class Line(NamedTuple):
    match: Literal["color", "number"]
    cells: tuple[tuple[int, int], ...]  # (column, row)


def has_line(planes: int) -> bool:
    across = planes & planes >> 8
    up = planes & planes >> 1
    rising = planes & planes >> 9
    falling = planes & planes >> 7
    return bool(
        across & across >> 16 or up & up >> 2 or rising & rising >> 18 or falling & falling >> 14
    )


def first_line(planes: int) -> Line | None:
    for step in STEPS:
        pairs = planes & planes >> step
        if starts := pairs & pairs >> 2 * step:
            plane, cell = divmod((starts & -starts).bit_length() - 1, 64)
            cells = tuple(divmod(cell + index * step, 8) for index in range(4))
            return Line("color" if plane < len(COLORS) else "number", cells)
    return None


def swapped(planes: int, left: int, right: int) -> int:
    """Exchange two columns, `left` being the lower."""
    distance = 8 * (right - left)
    difference = (planes ^ planes >> distance) & IN_COLUMN[left]
    return planes ^ difference ^ difference << distance


def lowered(planes: int, column: int) -> int:
    """Drop a column's bottom tile out and move the rest down."""
    moving = planes & IN_COLUMN[column]
    return planes ^ moving | moving >> 1 & IN_COLUMN[column]


def fitting_cells(planes: int, filled: int, tile: Tile) -> int:
    """The cells, at most one in each column, on which `tile` may land."""
    alike = (planes >> COLOR_SHIFT[tile] | planes >> NUMBER_SHIFT[tile]) & CELLS
    return matching_cells(alike, filled, PUSHES[tile])


def matching_cells(alike: int, filled: int, pushes: bool) -> int:
    """The same, given the cells whose tiles share its colour or its number."""
    near = alike | alike << 1 | alike >> 1
    beside_alike = near << 8 | near >> 8
    near = filled | filled << 1
    alone = BOTTOM & ~(near << 8 | near >> 8)
    if pushes:
        # The top tile ends up below it, unless that was also the bottom one and fell out.
        return push_landings(filled) & (beside_alike | alike & _ABOVE_BOTTOM | alone)
    return filled + BOTTOM & CELLS & (beside_alike | alike << 1 | alone)


def push_landings(filled: int) -> int:
    """A push tile lands where its column's top tile was, or at the bottom of an empty one."""
    free = filled + BOTTOM
    return free >> 1 & filled | free & BOTTOM


def columns_of(cells: int) -> tuple[int, ...]:
    """The columns that hold any of `cells`."""
    return _COLUMNS_OF[cells + CELLS & _FLAGS]
