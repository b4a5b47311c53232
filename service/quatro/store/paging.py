"""Pages through any list, by walking its sort keys in order and loading the item for each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

Item = TypeVar("Item")

# A page stops after this many sort keys, so it may be short and still have a next page.
MAX_SCANNED = 1000
BATCH_SIZE = 100


@dataclass(frozen=True)
class ListPage(Generic[Item]):
    """One page of a list's items, and the cursor of the next page if there is one."""

    items: list[Item]
    next_cursor: str | None


def iter_pages(fetch: Callable[..., ListPage[Item]]) -> Iterator[list[Item]]:
    """Yield the items of each page in turn, by calling `fetch(limit=, cursor=)` to the end.

    A page may be empty.
    """
    page = fetch(limit=BATCH_SIZE, cursor=None)
    yield page.items
    while page.next_cursor:
        page = fetch(limit=BATCH_SIZE, cursor=page.next_cursor)
        yield page.items


def in_batches(items: Iterator[Item]) -> Iterator[list[Item]]:
    """Yield the items in lists of at most BATCH_SIZE."""
    while batch := list(islice(items, BATCH_SIZE)):
        yield batch


def take_page(
    sort_keys: Iterator[str],
    load: Callable[[list[str]], Sequence[Item | None]],
    limit: int,
    max_scanned: int = MAX_SCANNED,
) -> ListPage[Item]:
    """Return a page of up to `limit` items, by loading the items for these sort keys in order.

    `load` returns None for a sort key that has nothing to show. The last sort key that was used
    becomes the next cursor. The page ends early once `max_scanned` sort keys have been tried.
    """
    items: list[Item] = []
    cursor, scanned = None, 0
    # Loading one item more than the limit shows whether there is a next page.
    while batch := list(islice(sort_keys, BATCH_SIZE if scanned else limit + 1)):
        for sort_key, item in zip(batch, load(batch), strict=True):
            if item is not None:
                if len(items) == limit:
                    return ListPage(items=items, next_cursor=cursor)
                items.append(item)
            cursor = sort_key
        if (scanned := scanned + len(batch)) >= max_scanned:
            return ListPage(items=items, next_cursor=cursor)
    return ListPage(items=items, next_cursor=None)
