"""Writes rows as CSV that a spreadsheet opens correctly and safely."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, TypeAlias, get_args

from quatro.views.text.layout import escape_unprintable

Row: TypeAlias = Mapping[str, object]
Delimiter: TypeAlias = Literal["comma", "semicolon"]

DELIMITERS: tuple[Delimiter, ...] = get_args(Delimiter)

# A spreadsheet that expects the other delimiter begins a cell at that one, even within quotes.
_FORMULA_STARTS = {
    "comma": re.compile(r'(^|;)(?=[\s"]*[=+\-@])'),
    "semicolon": re.compile(r'(^|[;,])(?=[\s"]*[=+\-@])'),
}


def csv_chunks(
    columns: Sequence[str], pages: Iterable[Iterable[Row]], delimiter: Delimiter
) -> Iterator[bytes]:
    """Yield CSV in chunks: first the header line, and then the rows of each page.

    With semicolons, numbers have decimal commas, as spreadsheets expect in most of Europe.
    """
    # Without the byte-order mark, Excel would guess another charset.
    yield codecs.BOM_UTF8 + _encode_rows([columns], delimiter)
    for page in pages:
        cells = ([_format_cell(row[column], delimiter) for column in columns] for row in page)
        yield _encode_rows(cells, delimiter)


def to_csv(rows: Sequence[Row], delimiter: Delimiter = "comma") -> bytes:
    """Return one or more rows as a CSV file, whose columns are the first row's keys.

    Plain ASCII gets no byte-order mark, which it does not need and which would trouble a script.
    """
    with_mark = b"".join(csv_chunks(list(rows[0]), [rows], delimiter))
    without_mark = with_mark.removeprefix(codecs.BOM_UTF8)
    return without_mark if without_mark.isascii() else with_mark


def _encode_rows(rows: Iterable[Sequence[object]], delimiter: Delimiter) -> bytes:
    """Return rows as lines of CSV, in UTF-8."""
    text = io.StringIO()
    mark = ";" if delimiter == "semicolon" else ","
    csv.writer(text, delimiter=mark, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _format_cell(value: object, delimiter: Delimiter) -> object:
    """Return a value as a CSV cell should hold it.

    A list is joined with bars, and a boolean is in lower case. Text is escaped, so that neither a
    terminal nor a spreadsheet will run it.
    """
    if isinstance(value, list | tuple):
        value = " | ".join(str(each["name"] if isinstance(each, dict) else each) for each in value)
    if isinstance(value, str):
        return _FORMULA_STARTS[delimiter].sub(r"\1'", escape_unprintable(value))
    if isinstance(value, float) and delimiter == "semicolon":
        return str(value).replace(".", ",")
    return str(value).lower() if isinstance(value, bool) else value
