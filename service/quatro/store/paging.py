"""The one way to page a list: walk its places in order, and load what stands at them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

Item = TypeVar("Item")

# When many places have nothing to show, a page may be short and still have a next one.
MOST_PLACES = 1000
BATCH_SIZE = 100


@dataclass(frozen=True)
class ListPage(Generic[Item]):
    items: list[Item]
    next_cursor: str | None


def iter_pages(fetch: Callable[..., ListPage[Item]]) -> Iterator[list[Item]]:
    """`fetch` takes a `limit` and a `cursor`. A page may be empty."""
    page = fetch(limit=BATCH_SIZE, cursor=None)
    yield page.items
    while page.next_cursor:
        page = fetch(limit=BATCH_SIZE, cursor=page.next_cursor)
        yield page.items


def in_batches(items: Iterator[Item]) -> Iterator[list[Item]]:
    while step := list(islice(items, BATCH_SIZE)):
        yield step


def take_page(
    places: Iterator[str],
    load: Callable[[list[str]], Sequence[Item | None]],
    limit: int,
    max_scanned: int = MOST_PLACES,
) -> ListPage[Item]:
    """A place is also the cursor for those after it. `load` gives None where nothing is shown."""
    items: list[Item] = []
    last, walked = None, 0
    # One more than is wanted shows whether there is a next page.
    while batch := list(islice(places, BATCH_SIZE if walked else limit + 1)):
        for place, item in zip(batch, load(batch), strict=True):
            if item is not None:
                if len(items) == limit:
                    return ListPage(items=items, next_cursor=last)
                items.append(item)
            last = place
        if (walked := walked + len(batch)) >= max_scanned:
            return ListPage(items=items, next_cursor=last)
    return ListPage(items=items, next_cursor=None)
