"""Answer `?format=csv` with every row of a list, as a download."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

from quatro.api import responses
from quatro.api.context import costly_step, count_against_limit, request
from quatro.api.fields import one_of
from quatro.api.inputs import Query, optional
from quatro.api.responses import Response
from quatro.views import spreadsheet

Item = TypeVar("Item")


class ExportQuery(Query):
    """A query that also allows `format=csv`.

    Put it last among a query's bases, so that its `format` wins. The spec then declares the CSV
    too.
    """

    format = optional(
        one_of(("json", "text", "csv")),
        "Ask for `text` to read the answer at a terminal, or `csv` for every row as a spreadsheet.",
    )
    delimiter = optional(
        one_of(spreadsheet.DELIMITERS),
        "For CSV. `semicolon` also gives decimal commas, as Excel expects in most of Europe.",
    )


def csv_response(
    row_type: type, pages: Iterator[Iterable[Item]], to_row: Callable[[Item], spreadsheet.Row]
) -> Response[Any]:
    """Stream the items of every page as a CSV file, with a column for each field of `row_type`.

    The request must already be admitted as costly. Each piece is made in a costly step of its own,
    so nothing queues behind the download while its client reads.
    """
    count_against_limit("download")
    delimiter = cast(ExportQuery, request.query).delimiter or "comma"
    pieces = spreadsheet.csv_chunks(
        list(row_type.__annotations__), (map(to_row, page) for page in pages), delimiter
    )

    def next_piece() -> bytes | None:
        """Return the file's next piece, made in one costly step, or None at its end."""
        with costly_step():
            return next(pieces, None)

    response = responses.download(iter(next_piece, None), "text/csv; charset=utf-8")
    response.headers["Content-Disposition"] = (
        f"attachment; filename={row_type.__name__.lower()}s.csv"
    )
    return response
