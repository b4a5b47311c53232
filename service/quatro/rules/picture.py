"""Draws a board as an SVG picture.

The picture has no ids, classes or style sheets, so that any number of pictures can share a page. It
brings its own background, so that the page may be light or dark. Its digits are paths, so that it
needs no font.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import TypeAlias

from quatro.rules.bitboard import COLUMNS, ROWS, Line
from quatro.rules.tiles import ACTION, COLOR, NUMBER, Action, Color, Tile, join_words

Cell: TypeAlias = tuple[int, int]  # A cell is (column, row).

_CELL_SIZE = 60
_MARGIN = 8
_WIDTH = COLUMNS * _CELL_SIZE + 2 * _MARGIN
_FLOOR_Y = _MARGIN + ROWS * _CELL_SIZE
_RACK_HEIGHT = _FLOOR_Y + 34  # This includes the column numbers.
_HAND_HEIGHT = _CELL_SIZE + 2 * _MARGIN

SIZE_WITH_HAND = (_WIDTH, _RACK_HEIGHT + _HAND_HEIGHT)

# These are the web page's colours.
_DARK = "#151a26"
_RACK = "#2d3750"
_LABEL = "#c3cadb"
_ACCENT = "#ffe9a8"
_FILLS: dict[Color, str] = {
    "red": "#f2685c",
    "green": "#4cc38a",
    "blue": "#6aa9ff",
    "yellow": "#f6cd4c",
}

# Shapes are drawn from the top left corner of their cell.
_FACE = 'x="4" y="4" width="52" height="52" rx="10"'
_RING = 'x="2" y="2" width="56" height="56" rx="12" fill="none" stroke-width="4"'
_MARKS: dict[Color, str] = {
    "red": '<path d="M15 8l7 13H8z"/>',  # triangle
    "green": '<circle cx="15" cy="15" r="6.5"/>',
    "blue": '<path d="M15 7l7 8-7 8-7-8z"/>',  # diamond
    "yellow": '<path d="M15 7l2 6h6l-5 4 2 6-5-4-5 4 2-6-5-4h6z"/>',  # star
}
_SYMBOLS: dict[Action, str] = {
    "swap": "M39 45h12l-3-3M51 49H39l3 3",
    "push": "M45 42v10m-4-4l4 4 4-4",
    "minus_two": "M38 47h4m3-3c1-3 6-2 5 1l-5 6h6",
}
# The digits 0 to 6 are strokes around their centre, 11 wide and 17 high.
_DIGITS = (
    "M0-8.5c-7.3 0-7.3 17 0 17s7.3-17 0-17z",
    "M-4.5-5l5-3.5v17M-4.5 8.5h10",
    "M-5-5c1-5 10-4.5 10 1 0 4-6 7-10 12.5h10.5",
    "M-5-6.5c3-3.5 9.5-2.5 9.5 2q0 4-5.5 4 6.5 0 6.5 4.5c0 5-7.5 5.5-11 2.5",
    "M3 8.5v-17l-9 12h12",
    "M4.5-8.5h-8l-1 7.5c5-2.5 10-.5 10 4.3 0 5.7-7.5 6.2-10.5 3.5",
    "M4-8c-7-2-9.5 4-9.5 10.5 0 8 11 8 11 .5 0-6-9-6.5-11-.5",
)


def draw_svg(
    columns: Sequence[bytes],
    line: Line | None,
    dropped: Sequence[Cell],
    swapped: Sequence[int],
    hand: Sequence[Tile],
) -> str:
    """Return an SVG document of a board, with `hand` below it.

    It marks the winning `line`, the cells of the last drop, and the columns last swapped.
    """
    height = _RACK_HEIGHT + (_HAND_HEIGHT if hand else 0)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}"'
        f' viewBox="0 0 {_WIDTH} {height}" role="img" fill="{_DARK}"'
        ' stroke-linecap="round" stroke-linejoin="round" style="max-width:100%;height:auto">',
        "<title>UNO Quatro board</title>",
        f"<desc>{_describe_board(columns, dropped, swapped, line, hand)}</desc>",
        _draw_background(height),
        *(_draw_swap_mark(column) for column in swapped),
        _draw_column_numbers(swapped),
        _draw_empty_cells(columns),
        _draw_tiles(columns, line),
        *(_draw_drop_mark(cell) for cell in dropped),
        _draw_hand(hand),
        "</svg>",
    ]
    return "".join(parts)


def _cell_corner(column: int, row: int) -> tuple[int, int]:
    """Return the (x, y) of a cell's top left corner in the picture."""
    return _MARGIN + column * _CELL_SIZE, _FLOOR_Y - (row + 1) * _CELL_SIZE


def _cell_centre(column: int, row: int) -> tuple[int, int]:
    """Return the (x, y) of a cell's centre in the picture."""
    x, y = _cell_corner(column, row)
    return x + _CELL_SIZE // 2, y + _CELL_SIZE // 2


def _translate(x: int, y: int, shapes: str) -> str:
    """Wrap SVG shapes in a group that moves them by (x, y)."""
    return f'<g transform="translate({x} {y})">{shapes}</g>'


def _draw_background(height: int) -> str:
    """Return the SVG for the picture's backdrop and the empty rack."""
    # The edge keeps the hand's tray apart from a dark page.
    return (
        f'<rect x="1" y="1" width="{_WIDTH - 2}" height="{height - 2}" rx="13"'
        f' stroke="{_RACK}" stroke-width="2"/>'
        f'<rect width="{_WIDTH}" height="{_RACK_HEIGHT}" rx="14" fill="{_RACK}"/>'
    )


def _draw_column_numbers(swapped: Sequence[int]) -> str:
    """Return the SVG for the numbers under the columns. A swapped column's sits in its label."""
    numbers = []
    for column in range(COLUMNS):
        x, _ = _cell_centre(column, 0)
        if column in swapped:
            numbers.append(_draw_digit(column, x - 10, _FLOOR_Y + 16, _DARK, scale=0.65))
        else:
            numbers.append(_draw_digit(column, x, _FLOOR_Y + 16, _LABEL, scale=0.65))
    return "".join(numbers)


def _draw_digit(digit: int, x: int, y: int, stroke: str, scale: float = 1) -> str:
    """Return an SVG path for a digit from 0 to 6, centred on (x, y), in the colour `stroke`."""
    return (
        f'<path d="{_DIGITS[digit]}" transform="translate({x} {y}) scale({scale})" fill="none"'
        f' stroke="{stroke}" stroke-width="3.6"/>'
    )


def _draw_empty_cells(columns: Sequence[bytes]) -> str:
    """Return the SVG for a dot in each cell that has no tile."""
    return "".join(
        _draw_empty_cell(column, row)
        for column, stack in enumerate(columns)
        for row in range(len(stack), ROWS)
    )


@cache
def _draw_empty_cell(column: int, row: int) -> str:
    """Return the SVG for the dot that marks one empty cell."""
    x, y = _cell_centre(column, row)
    return f'<circle cx="{x}" cy="{y}" r="6"/>'


def _draw_tiles(columns: Sequence[bytes], line: Line | None) -> str:
    """Return the SVG for the board's tiles. A winning line is marked, and the rest are dimmed."""
    drawn = {
        (column, row): _translate(*_cell_corner(column, row), _draw_tile(tile))
        for column, stack in enumerate(columns)
        for row, tile in enumerate(stack)
    }
    if line is None:
        return "".join(drawn.values())
    winners = "".join(drawn.pop(cell) for cell in line.cells)
    others = "".join(drawn.values())
    return f'<g opacity=".65">{others}</g>{_draw_line_mark(line)}{winners}'


@cache
def _draw_tile(tile: Tile) -> str:
    """Return the SVG for one tile at the origin: its face, colour mark, number and action."""
    color, action = COLOR[tile], ACTION[tile]
    shapes = [
        f'<rect {_FACE} fill="{_FILLS[color]}"/>',
        _MARKS[color],
        _draw_digit(NUMBER[tile], 31, 28, _DARK),
    ]
    if action:
        shapes.append('<rect x="35" y="39" width="20" height="16" rx="7"/>')
        shapes.append(_draw_action_symbol(action, "#fff"))
    return "".join(shapes)


def _draw_action_symbol(action: Action, stroke: str) -> str:
    """Return an SVG path for an action's symbol, in the colour `stroke`."""
    return f'<path d="{_SYMBOLS[action]}" fill="none" stroke="{stroke}" stroke-width="2"/>'


def _draw_line_mark(line: Line) -> str:
    """Return the SVG for a winning line: a white ring for each tile, and a bar behind them."""
    x1, y1 = _cell_centre(*line.cells[0])
    x2, y2 = _cell_centre(*line.cells[-1])
    bar = f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="#fff" stroke-width="14"/>'
    ring = f'<rect {_RING} stroke="#fff"/>'
    return bar + "".join(_translate(*_cell_corner(*cell), ring) for cell in line.cells)


def _draw_drop_mark(cell: Cell) -> str:
    """Return the SVG for the dashed ring that marks the last tile dropped.

    The dashes need no colour to differ from a line's solid rings.
    """
    ring = f'<rect {_RING} stroke="{_DARK}"/>'
    dashes = f'<rect {_RING} stroke="#fff" stroke-dasharray="4 8.7"/>'
    return _translate(*_cell_corner(*cell), ring + dashes)


def _draw_swap_mark(column: int) -> str:
    """Return the SVG that marks a swapped column: a highlight, and a label at its foot.

    The label can be seen even when tiles cover the whole highlight.
    """
    x, top = _cell_corner(column, ROWS - 1)
    light = (
        f'<rect x="{x}" y="{top}" width="{_CELL_SIZE}" height="{ROWS * _CELL_SIZE}" rx="12"'
        f' fill="{_ACCENT}" opacity=".22"/>'
    )
    label = (
        f'<rect x="{x + 6}" y="{_FLOOR_Y + 4}" width="48" height="24" rx="12" fill="{_ACCENT}"/>'
    )
    arrows = _translate(x - 5, _FLOOR_Y - 31, _draw_action_symbol("swap", _DARK))
    return light + label + arrows


def _draw_hand(hand: Sequence[Tile]) -> str:
    """Return the SVG for a hand's tiles, centred below the rack."""
    left = (_WIDTH - len(hand) * _CELL_SIZE) // 2
    return "".join(
        _translate(left + index * _CELL_SIZE, _RACK_HEIGHT + _MARGIN, _draw_tile(tile))
        for index, tile in enumerate(hand)
    )


def _describe_board(
    columns: Sequence[bytes],
    dropped: Sequence[Cell],
    swapped: Sequence[int],
    line: Line | None,
    hand: Sequence[Tile],
) -> str:
    """Return the picture's text for screen readers: its marks, the hand and each column."""
    sentences = []
    if line:
        kind = "colour" if line.match == "color" else "number"
        sentences.append(f"Four in a row of one {kind}: {_cell_names(line.cells)}.")
    if dropped:
        sentences.append(f"Last drop: {_cell_names(dropped)}.")
    if swapped:
        sentences.append(f"Columns {join_words(swapped)} were swapped.")
    if hand:
        sentences.append(f"Hand: {_tile_names(hand)}.")
    sentences.append("Tiles are listed from the bottom, which is row 0.")
    for column, stack in enumerate(columns):
        sentences.append(f"Column {column}: {_tile_names(stack) or 'empty'}.")
    return " ".join(sentences)


def _cell_names(cells: Iterable[Cell]) -> str:
    """Return cells in words, such as "column 0 row 1 and column 2 row 3"."""
    return join_words(f"column {column} row {row}" for column, row in cells)


def _tile_names(tiles: Iterable[Tile]) -> str:
    """Return tiles in words, such as "red 2, green 1 swap"."""
    return ", ".join(map(_tile_name, tiles))


@cache
def _tile_name(tile: Tile) -> str:
    """Return a tile in words, such as "green 1 swap"."""
    name = f"{COLOR[tile]} {NUMBER[tile]}"
    action = ACTION[tile]
    return f"{name} {action.replace('_', ' ')}" if action else name
