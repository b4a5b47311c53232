"""Addresses take turns at a web worker, so that whatever one asks for, the others get in."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from gevent import lock, monkey

from quatro.api.pacing import TICK_SECONDS, Pacer
from quatro.errors import Code, ProblemParams, Refusal
from quatro.settings import Settings

Pause: TypeAlias = Callable[[], None]
"""Long work calls this between its steps."""

MOST_WAITING = 200  # costly requests of one address that are queued, at work, or being sent
SLICE_SECONDS = 0.003


def semaphore(size: int) -> lock.Semaphore | threading.Semaphore:
    # gevent's own needs far less memory for each that waits than a patched one.
    green = monkey.is_module_patched("threading")
    return lock.Semaphore(size) if green else threading.Semaphore(size)


class Gate:
    """Lets so many of each address in at once. Its others queue, and hold up no one else."""

    def __init__(self, size: int, pacer: Pacer) -> None:
        self._size = size
        self.pacer = pacer
        self._queues: dict[str, lock.Semaphore | threading.Semaphore] = {}
        self.present: dict[str, int] = {}  # inside or queued

    def enter(self, client: str) -> bool:
        """True if it had to queue. `leave` must follow."""
        ahead = self.present.get(client, 0)
        self.present[client] = ahead + 1
        if ahead < self._size:
            return False
        if client not in self._queues:
            self._queues[client] = semaphore(0)
        self._queues[client].acquire()
        self.pacer.pace(client)  # or a whole queue could go through in one piece
        return True

    def leave(self, client: str) -> None:
        self.present[client] = others = self.present[client] - 1
        if others >= self._size:
            self._queues[client].release()
        elif not others:
            del self.present[client]
            self._queues.pop(client, None)


class Turns:
    def __init__(self, settings: Settings) -> None:
        self.pacer = Pacer()
        # These leave some of the connections to Redis for other addresses.
        self.ordinary = Gate(max(1, settings.redis_connections * 3 // 4), self.pacer)
        self.looks = Gate(max(1, settings.redis_connections // 4), self.pacer)
        self._costly = Gate(1, self.pacer)
        self._waiting: Counter[str] = Counter()
        self._limited = settings.rate_limit
        self.stopping = False

    def check_room(self, client: str) -> None:
        if self._limited and self._waiting[client] >= MOST_WAITING:
            detail = f"Your address has {MOST_WAITING} costly requests waiting; let some finish"
            params = ProblemParams(limit="costly", requests=MOST_WAITING)
            raise Refusal(Code.RATE_LIMITED, detail, params=params, retry_after=1)

    def count(self, client: str, change: int) -> None:
        self._waiting[client] += change
        if not self._waiting[client]:
            del self._waiting[client]

    @contextmanager
    def costly(self, client: str) -> Iterator[Pause]:
        """One at a time for each address, in slices."""
        queued = self._costly.enter(client)
        try:
            if queued and self.stopping:
                raise Refusal(Code.UNAVAILABLE, "This server is stopping; try again", retry_after=1)
            if queued:
                time.sleep(TICK_SECONDS)
            began = time.monotonic()

            def pause() -> None:
                nonlocal began
                if (worked := time.monotonic() - began) >= SLICE_SECONDS:
                    # An address with a queue rests as long as it works: half a core at most.
                    has_queue = self._costly.present[client] > 1
                    time.sleep(min(worked, 10 * SLICE_SECONDS) if has_queue else TICK_SECONDS)
                    began = time.monotonic()

            try:
                yield pause
            finally:
                if self._costly.present[client] > 1:
                    pause()
        finally:
            self._costly.leave(client)
