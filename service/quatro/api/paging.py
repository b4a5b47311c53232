"""Define the query and the response that every paged list shares."""

import re
from collections.abc import Callable, Sequence
from typing import Annotated, Generic, TypedDict, TypeVar
from urllib.parse import quote, urlencode

from marshmallow import ValidationError

from quatro.api import responses
from quatro.api.context import request
from quatro.api.fields import Text, WholeNumber
from quatro.api.inputs import Query, optional
from quatro.api.responses import Response, View
from quatro.store import paging
from quatro.views.text import layout

Item = TypeVar("Item")


class PageQuery(Query):
    """The query of a paged list. Each list adds its own `cursor`, made by `cursor_field`."""

    limit = optional(WholeNumber(1, 100), "The most items on a page, 20 by default.", default=20)


def cursor_field(pattern: re.Pattern[str]) -> str | None:
    """Declare a query's optional `cursor` field, whose value must match the pattern."""

    def check(cursor: str) -> None:
        """Raise ValidationError unless the cursor matches the pattern."""
        if not pattern.fullmatch(cursor):
            raise ValidationError("Give the `next_cursor` of the page before, unchanged.")

    return optional(Text(1, 100, check), "To get the next page, give the last one's `next_cursor`.")


class Page(TypedDict, Generic[View]):
    """One page of a list."""

    items: Annotated[list[View], "The items on this page, in the list's order."]
    next_cursor: Annotated[str | None, "The `cursor` for the next page. It is null on the last."]


def page_response(
    page: paging.ListPage[Item],
    to_view: Callable[[Item], View],
    as_lines: Callable[[list[View]], list[str]],
    advice_if_empty: Sequence[str] = (),
) -> Response[Page[View]]:
    """Return one page of a list, as JSON or as text.

    `to_view` turns each item into what the client sees. For text, `as_lines` lays those out, and a
    command for the next page follows. An empty page has the lines of `advice_if_empty` instead.
    """
    items, cursor = [*map(to_view, page.items)], page.next_cursor
    if not request.wants_text:
        return responses.json({"items": items, "next_cursor": cursor})
    lines = as_lines(items) if items else ["There is nothing on this page.", *advice_if_empty]
    if cursor:
        lines += ["", "For the next page:", _next_page_command(cursor)]
    return responses.text(layout.join_lines(lines))


def _next_page_command(cursor: str) -> str:
    """Return a curl command that repeats this request, as text, for the page at `cursor`."""
    query = urlencode({**request.args, "format": "text", "cursor": cursor})
    url = f"{request.service_url}{quote(request.path)}?{query}"
    return f'  {layout.CURL if "Authorization" in request.headers else "curl"} "{url}"'
