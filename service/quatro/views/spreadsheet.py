"""Rows as CSV that a spreadsheet opens rightly. Its columns are the rows' fields."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from quatro.views.text.layout import escape_unprintable

Row: TypeAlias = Mapping[str, object]

# Some spreadsheets begin a cell at a semicolon too.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@])')


def csv_chunks(columns: Sequence[str], pages: Iterable[Iterable[Row]]) -> Iterator[bytes]:
    """The header, and then a piece for each page."""
    yield codecs.BOM_UTF8 + _lines([columns])  # or Excel would guess another charset
    for page in pages:
        yield _lines([_cell(row[column]) for column in columns] for row in page)


def to_csv(rows: Sequence[Row]) -> bytes:
    """Of one row or more. Plain ASCII needs no byte-order mark, which would trouble a script."""
    marked = b"".join(csv_chunks(list(rows[0]), [rows]))
    bare = marked.removeprefix(codecs.BOM_UTF8)
    return bare if bare.isascii() else marked


def _lines(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, list | tuple):
        value = " | ".join(str(each["name"] if isinstance(each, dict) else each) for each in value)
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'", escape_unprintable(value))
    return str(value).lower() if isinstance(value, bool) else value
