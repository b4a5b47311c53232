"""`?format=csv`: every row of a list, as a download."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from quatro.api import responses
from quatro.api.context import one_at_a_time, spend
from quatro.api.fields import one_of
from quatro.api.inputs import Query, optional
from quatro.api.responses import Response
from quatro.views import spreadsheet

Item = TypeVar("Item")


class ExportQuery(Query):
    """Put it last among a query's bases. The spec then declares the CSV too."""

    format = optional(
        one_of(("json", "text", "csv")),
        "Ask for `text` to read the answer at a terminal, or `csv` for every row as a spreadsheet.",
    )


def csv_response(
    shape: type, pages: Iterator[Iterable[Item]], show: Callable[[Item], spreadsheet.Row]
) -> Response[Any]:
    """For a request that is admitted as costly. Nothing queues behind it while its client reads."""
    spend("download")
    pieces = spreadsheet.csv_chunks(
        list(shape.__annotations__), (map(show, page) for page in pages)
    )

    def next_piece() -> bytes | None:
        with one_at_a_time():
            return next(pieces, None)

    response = responses.download(iter(next_piece, None), "text/csv; charset=utf-8")
    response.headers["Content-Disposition"] = f"attachment; filename={shape.__name__.lower()}s.csv"
    return response
