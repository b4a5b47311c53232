"""The query and the answer of every list."""

import re
from collections.abc import Callable
from typing import Annotated, Generic, TypedDict, TypeVar
from urllib.parse import quote, urlencode

from marshmallow import ValidationError

from quatro.api import responses
from quatro.api.context import request
from quatro.api.fields import Text, Whole
from quatro.api.inputs import Query, optional
from quatro.api.responses import Response, Shown
from quatro.store import paging
from quatro.views.text import layout

Item = TypeVar("Item")


class PageQuery(Query):
    """Each list adds a `cursor`, made by `cursor_like`."""

    limit = optional(Whole(1, 100), "The most items on a page, 20 by default.", default=20)


def cursor_like(form: re.Pattern[str]) -> str | None:
    def check(cursor: str) -> None:
        if not form.fullmatch(cursor):
            raise ValidationError("Give the `next_cursor` of the page before, unchanged.")

    return optional(Text(1, 100, check), "To get the next page, give the last one's `next_cursor`.")


class Page(TypedDict, Generic[Shown]):
    """One page of a list."""

    items: Annotated[list[Shown], "The items on this page, in the list's order."]
    next_cursor: Annotated[str | None, "The `cursor` for the next page. It is null on the last."]


def page_response(
    page: paging.ListPage[Item],
    show: Callable[[Item], Shown],
    as_lines: Callable[[list[Shown]], list[str]],
) -> Response[Page[Shown]]:
    items, cursor = [*map(show, page.items)], page.next_cursor
    if not request.wants_text:
        return responses.json({"items": items, "next_cursor": cursor})
    lines = as_lines(items) if items else ["There is nothing on this page."]
    if cursor:
        lines += ["", "For the next page:", _command_for(cursor)]
    return responses.text(layout.join_lines(lines))


def _command_for(cursor: str) -> str:
    query = urlencode({**request.args, "format": "text", "cursor": cursor})
    url = f"{request.service_url}{quote(request.path)}?{query}"
    return f'  {layout.CURL if "Authorization" in request.headers else "curl"} "{url}"'
