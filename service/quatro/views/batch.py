"""The answer to a batch request."""

from typing import Annotated, TypedDict

from quatro.views.problems import Problem
from quatro.views.schemas import Event, Game


class BatchItem(TypedDict):
    """The news for one entry of a batch."""

    index: Annotated[int, "The entry's place in the request, from 0."]
    game: Annotated[
        Game | None, "The game as the entry's token sees it. It is null if that may see none."
    ]
    events: Annotated[
        list[Event] | None, "With `events=true`, the events after the entry's `version`."
    ]
    problem: Annotated[Problem | None, "Why the entry was refused, if it was."]


class Batch(TypedDict):
    """The news for a batch's entries."""

    items: Annotated[list[BatchItem], "One for each entry that has news, in the request's order."]
