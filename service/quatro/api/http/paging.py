"""The query and the answer of every list."""

import re
from collections.abc import Callable
from typing import Annotated, Generic, TypedDict, TypeVar
from urllib.parse import quote, urlencode
from wsgiref.types import WSGIEnvironment

from marshmallow import ValidationError

from quatro.api.http import answers
from quatro.api.http.answers import Answer, Shown
from quatro.api.http.call import Call
from quatro.api.http.fields import Text, Whole
from quatro.api.http.inputs import Query, optional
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


def answer_page(
    call: Call,
    page: paging.Page[Item],
    show: Callable[[Item], Shown],
    as_lines: Callable[[list[Shown]], list[str]],
) -> Answer[Page[Shown]]:
    items, cursor = [*map(show, page.items)], page.next_cursor
    if not answers.asks_for_text(call.environ):
        return answers.json({"items": items, "next_cursor": cursor})
    lines = as_lines(items) if items else ["There is nothing on this page."]
    if cursor:
        lines += ["", "For the next page:", _command_for(call.environ, cursor)]
    return answers.text(layout.page(lines))


def _command_for(environ: WSGIEnvironment, cursor: str) -> str:
    query = urlencode({**environ["quatro.query"].loaded, "cursor": cursor})
    url = f"{answers.base_url_of(environ)}{quote(environ['PATH_INFO'])}?{query}"
    return f'  {layout.CURL if "HTTP_AUTHORIZATION" in environ else "curl"} "{url}"'
