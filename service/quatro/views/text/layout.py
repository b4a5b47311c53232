"""The small parts that all text is made of."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from quatro.rules import COLUMNS, ROWS, Board
from quatro.rules.tiles import tile_codes
from quatro.views import schemas
from quatro.views.text.characters import JOINERS, flag_indexes

LEGEND = "R G B Y are the colours; S swaps columns, P pushes one down, M takes two tiles."
CURL = 'curl -H "Authorization: Bearer $TOKEN"'


def escape_unprintable(text: str) -> str:
    """Someone's text with nothing left in it that a terminal would obey."""
    if text.isprintable():
        return text
    flags = flag_indexes(text)
    return "".join(
        c if c.isprintable() or c in JOINERS or index in flags else ascii(c)[1:-1]
        for index, c in enumerate(text)
    )


def board_view_lines(board: schemas.Board, line: schemas.Line | None = None) -> list[str]:
    marked = [(cell["column"], cell["row"]) for cell in line["cells"]] if line else []
    return _grid([[tile["code"] for tile in stack] for stack in board], marked)


def _grid(board: list[list[str]], marked: Collection[tuple[int, int]]) -> list[str]:
    def cell(column: int, row: int) -> str:
        code = board[column][row] if row < len(board[column]) else " ."
        return f"[{code:3}]" if (column, row) in marked else f" {code:3} "

    rows = ["".join(cell(column, row) for column in range(COLUMNS)) for row in range(ROWS)]
    numbers = "".join(f"{column:^5}" for column in range(COLUMNS))
    return [
        *(f"|{row}|" for row in reversed(rows)),
        f"+{'-' * 5 * COLUMNS}+",
        f" {numbers}".rstrip(),
    ]


def board_lines(board: Board) -> list[str]:
    line = board.line()
    return _grid([tile_codes(stack) for stack in board.columns], line.cells if line else ())


def align_columns(rows: Sequence[Sequence[object]], right: Collection[int] = ()) -> list[str]:
    """A table, with its headings first. The columns in `right` hold numbers."""
    cells = [[*map(str, row)] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell.rjust(width) if index in right else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]


def format_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def format_duration(seconds: float) -> str:
    """In its two largest units, rounded down."""
    left = max(0, int(seconds))
    parts: list[str] = []
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1)):
        count, left = divmod(left, size)
        if count or parts:
            parts.append(format_count(count, unit) if count else "")
    return " ".join(filter(None, parts[:2])) or "0 seconds"


def ago(moment: str, now: int) -> str:
    return f"{format_duration(now / 1000 - datetime.fromisoformat(moment).timestamp())} ago"


def join_lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
