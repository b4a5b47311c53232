"""Shares out the right to choose a move among a bot's games."""

import itertools
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime


class Turns:
    """At most so many at once. The earliest deadline goes first, and no deadline goes last."""

    def __init__(self, at_once: int) -> None:
        self._free = at_once
        self._queue: list[tuple[float, int]] = []
        self._arrivals = itertools.count()
        self._changed = threading.Condition()

    @contextmanager
    def take(self, deadline: datetime | None) -> Iterator[None]:
        with self._changed:
            place = (deadline.timestamp() if deadline else math.inf, next(self._arrivals))
            self._queue.append(place)
            try:
                self._changed.wait_for(lambda: self._free > 0 and place == min(self._queue))
            finally:
                self._queue.remove(place)
                self._changed.notify_all()
            self._free -= 1
        try:
            yield
        finally:
            with self._changed:
                self._free += 1
                self._changed.notify_all()
