"""The query and the answer of every list."""

import re
from collections.abc import Callable
from typing import Annotated, Generic, TypedDict, TypeVar

from marshmallow import ValidationError

from quatro import paging
from quatro.api.http import answers
from quatro.api.http.answers import Answer, Shown
from quatro.api.http.fields import Text, Whole
from quatro.api.http.inputs import Query, optional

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


def answer_page(page: paging.Page[Item], show: Callable[[Item], Shown]) -> Answer[Page[Shown]]:
    return answers.json({"items": [*map(show, page.items)], "next_cursor": page.next_cursor})
