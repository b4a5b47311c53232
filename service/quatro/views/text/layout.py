"""The small parts that all text is made of: boards, tables, counts and durations."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from itertools import starmap

from rich.cells import cell_len

from quatro.rules import COLUMNS, ROWS, Board
from quatro.rules.tiles import tile_codes
from quatro.views import schemas
from quatro.views.text.characters import JOINERS, flag_indexes

LEGEND = "R G B Y are the colours; S swaps columns, P pushes one down, M takes two tiles."
CURL = 'curl -H "Authorization: Bearer $TOKEN"'


def escape_unprintable(text: str) -> str:
    """Return untrusted text with every character that a terminal might obey escaped.

    The joiners and the tags of flags are kept, because names and emoji need them.
    """
    if text.isprintable():
        return text
    flags = flag_indexes(text)
    return "".join(
        character
        if character.isprintable() or character in JOINERS or index in flags
        else ascii(character)[1:-1]
        for index, character in enumerate(text)
    )


def player_label(name: str, display_name: str | None) -> str:
    """Return what to call a registered player: "José (jose)", or their handle if that is all.

    The handle comes last, so that no display name can pass for someone else's.
    """
    if not display_name or display_name == name:
        return name
    return f"{escape_unprintable(display_name)} ({name})"


def board_view_lines(board: schemas.Board, line: schemas.Line | None = None) -> list[str]:
    """Draw the API's board as lines of text, with the tiles of a winning `line` in brackets."""
    marked = [(cell["column"], cell["row"]) for cell in line["cells"]] if line else []
    return _grid_lines([[tile["code"] for tile in stack] for stack in board], marked)


def _grid_lines(board: list[list[str]], marked: Collection[tuple[int, int]]) -> list[str]:
    """Draw columns of tile codes as lines of text, with the `marked` cells in brackets."""

    def format_cell(column: int, row: int) -> str:
        """Return one cell as five characters: its tile's code, or a dot if it is empty."""
        code = board[column][row] if row < len(board[column]) else " ."
        return f"[{code:3}]" if (column, row) in marked else f" {code:3} "

    rows = ["".join(format_cell(column, row) for column in range(COLUMNS)) for row in range(ROWS)]
    numbers = "".join(f"{column:^5}" for column in range(COLUMNS))
    return [
        *(f"|{row}|" for row in reversed(rows)),
        f"+{'-' * 5 * COLUMNS}+",
        f" {numbers}".rstrip(),
    ]


def board_lines(board: Board) -> list[str]:
    """Draw the rules' Board as lines of text, with any four in a row in brackets."""
    line = board.line()
    return _grid_lines([tile_codes(stack) for stack in board.columns], line.cells if line else ())


def align_columns(rows: Sequence[Sequence[object]], right: Collection[int] = ()) -> list[str]:
    """Lay rows out as the lines of a table, with each column padded to one width.

    The columns whose indexes are in `right` are aligned to the right, as numbers should be.
    """
    cells = [[*map(str, row)] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def pad(index: int, cell: str) -> str:
        """Pad a cell by its width at a terminal, where a letter such as 王 takes two places."""
        spaces = " " * (widths[index] - cell_len(cell))
        return spaces + cell if index in right else cell + spaces

    return ["  ".join(starmap(pad, enumerate(row))).rstrip() for row in cells]


def format_count(number: int, noun: str) -> str:
    """Return a number with its noun, in the plural if need be: "1 game" or "1,200 games"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def format_duration(seconds: float) -> str:
    """Return a duration in its two largest units, rounded down, such as "2 hours 5 minutes"."""
    remaining = max(0, int(seconds))
    parts: list[str] = []
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1)):
        count, remaining = divmod(remaining, size)
        if count or parts:
            parts.append(format_count(count, unit) if count else "")
    return " ".join(filter(None, parts[:2])) or "0 seconds"


def format_time_ago(moment: str, now: int) -> str:
    """Return how long before `now`, in milliseconds, an ISO timestamp was: "5 minutes ago"."""
    return f"{format_duration(now / 1000 - datetime.fromisoformat(moment).timestamp())} ago"


def join_lines(lines: Iterable[str]) -> str:
    """Join lines into one text, with a newline after each."""
    return "".join(f"{line}\n" for line in lines)
