"""The one way to page a list: walk its places in order, and load what stands at them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

Item = TypeVar("Item")

MOST_READS = 5  # of a page's worth, when many places have nothing to show


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: list[Item]
    next_cursor: str | None


def take_page(
    places: Iterator[str], load: Callable[[list[str]], Sequence[Item]], limit: int
) -> Page[Item]:
    """A place is also the cursor for those after it. `load` leaves out what it cannot show."""
    items: list[Item] = []
    last = None
    for _ in range(MOST_READS):
        batch = list(islice(places, limit - len(items)))
        if not batch:
            break
        items += load(batch)
        last = batch[-1]
    return Page(items=items, next_cursor=last if next(places, None) else None)
