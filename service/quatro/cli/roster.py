"""Reads people's names from a roster, which is a CSV file as a spreadsheet saves it."""

import csv
import io
import re
import sys
import unicodedata
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

import charset_normalizer
from marshmallow import ValidationError

from quatro.api.fields import shown_name
from quatro.errors import CommandError
from quatro.views.text.layout import escape_unprintable

MAX_FILE_BYTES = 2**20
MAX_PEOPLE = 5000
MAX_LISTED = 20  # A message lists no more faults or columns than this.

_DELIMITERS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_END = "\0"  # This is put after the last line, where an open quote would swallow it.
_SAVE_AGAIN = 'save it from your spreadsheet as "CSV UTF-8"'
# Text that was pasted into a cell often brings these along, and no one can see them there.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
# No name has these in cp1252, but one from another code page seems to: `JosŽ` or `£ukasz`.
_GARBLED = re.compile("[a-z][À-ÞŠŒŽŸ]|[¡-³µ¶¸-¿×÷€‚ƒ…†‡ˆ‰‹›•˜™‘]")


class _Row(NamedTuple):
    """A row that is not empty: its line's number, and its cells up to the last full one."""

    line: int
    cells: list[str]
    width: int  # This counts the empty cells at its end too.

    @property
    def headings(self) -> list[str]:
        """Return the cells as they are compared with the names of columns."""
        return [cell.casefold() for cell in self.cells]


class _Table(NamedTuple):
    """A header and the rows below it."""

    header: _Row
    rows: list[_Row]

    @property
    def overlong(self) -> list[_Row]:
        """Return the rows that have more cells than the header."""
        return [row for row in self.rows if len(row.cells) > self.header.width]


class _Unreadable(Exception):
    """The roster cannot be read. The message says why, and follows the file's name."""


def read_names(path: str, columns: Sequence[str]) -> list[str]:
    """Return each person's name, which is the text of these columns joined by spaces.

    A `path` of `-` is standard input. Raises CommandError unless every row has a usable name.
    """
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        return _parse(content, [_tidy(column).casefold() for column in columns])
    except OSError as error:
        why = f"cannot be read ({error.strerror})"
    except csv.Error as error:
        why = f"is not CSV ({error}); {_SAVE_AGAIN}"
    except _Unreadable as error:
        why = str(error)
    raise CommandError(escape_unprintable(f"No one is registered. The roster {path} {why}"))


def _parse(content: bytes, columns: list[str]) -> list[str]:
    """Return the names in a roster's bytes, or raise _Unreadable with every row's fault."""
    if len(content) > MAX_FILE_BYTES:
        raise _Unreadable(f"is over {MAX_FILE_BYTES // 2**20} MB; keep only the columns of names")
    decoded = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS).best()
    if decoded is None or _END in str(decoded):
        raise _Unreadable(f"is not CSV in an encoding that can be recognised; {_SAVE_AGAIN}")
    table = _find_table(str(decoded), columns)
    indexes = [table.header.headings.index(column) for column in columns]
    if not 1 <= len(table.rows) <= MAX_PEOPLE:
        raise _Unreadable(f"needs 1 to {MAX_PEOPLE:,} rows under its header, not {len(table.rows)}")
    names, faults = [], []
    for row in table.rows:
        name = _tidy(" ".join(row.cells[index] for index in indexes if index < len(row.cells)))
        if row.cells[-1].endswith(_END):
            faults.append(f"Line {row.line} opens a quote that is never closed.")
        elif len(row.cells) > table.header.width:
            faults.append(f"Line {row.line} has more cells than the header; quote its text.")
        elif set(columns) <= set(row.headings):
            faults.append(f"Line {row.line} looks like a header, as line {table.header.line} does.")
        elif decoded.encoding == "cp1252" and _GARBLED.search(name):
            faults.append(f"Line {row.line} reads as {name[:50]!r}; {_SAVE_AGAIN}.")
        elif fault := _name_fault(name):
            faults.append(f"Line {row.line} {fault}")
        names.append(name)
    if faults:
        raise _Unreadable(f"needs mending. {_list_some(faults, ' ')}")
    return names


def _find_table(text: str, columns: list[str]) -> _Table:
    """Return the table whose header has these columns, whatever its delimiter and its title.

    Raises _Unreadable, with the columns that there are, unless the header has each exactly once.
    """
    tables, widest = [], _Row(0, [], 0)
    for delimiter in _DELIMITERS:
        rows = _read_rows(text, delimiter)
        widest = max([widest, *rows], key=lambda row: sum(map(bool, row.cells)))
        for index, header in enumerate(rows):
            if set(columns) <= set(header.headings):
                # A list that was printed in pages repeats its header.
                below = [row for row in rows[index:] if row.headings != header.headings]
                tables.append(_Table(header, below))
                break
    # A lone column has no delimiter, so take one that leaves `Hopper, Grace` whole.
    table = max(tables, key=lambda each: (each.header.width, -len(each.overlong)), default=None)
    if table and all(table.header.headings.count(column) == 1 for column in columns):
        return table
    if not widest.cells:
        raise _Unreadable("is empty")
    header = table.header if table else widest
    found = _list_some([repr(cell[:50]) for cell in header.cells if cell], ", ")
    wanted = " and ".join(map(repr, columns))
    raise _Unreadable(
        f"needs {'just one column' if table else 'a header with'} {wanted}, but line {header.line} "
        f"has the columns {found}. Choose with --column, twice for a first and a last name"
    )


def _read_rows(text: str, delimiter: str) -> list[_Row]:
    """Return the rows that are not empty. One whose quote is never closed ends with _END."""
    lines = io.StringIO(f"{text}\n{_END}", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    for raw in reader:
        cells = [_tidy(cell) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells and cells != [_END]:
            rows.append(_Row(line, cells, width=len(raw)))
        line = reader.line_num + 1
    return rows


def _tidy(cell: str) -> str:
    """Return a cell's text with single spaces, composed accents and nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())


def _name_fault(name: str) -> str | None:
    """Return why this cannot be a display name, as the end of a sentence, or None if it can."""
    if not any(character.isalnum() for character in name):
        return "has no name; fill it in, or delete the row."
    try:
        shown_name().deserialize(name)
    except ValidationError as error:
        return f"has {name[:50]!r}: {' '.join(error.messages)}"
    return None


def _list_some(items: list[str], separator: str) -> str:
    """Join the first MAX_LISTED items, and say how many more there are."""
    more = len(items) - MAX_LISTED
    return separator.join(items[:MAX_LISTED]) + (f" ({more} more)" if more > 0 else "")
