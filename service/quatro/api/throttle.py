"""Each address gets a share of a web worker, so that whatever one asks for, the others get in."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import lru_cache
from time import monotonic, sleep
from typing import TypeAlias
from weakref import WeakSet

import gevent
from gevent import lock, monkey

from quatro.settings import Settings

MAX_COSTLY_REQUESTS = 200  # requests of one address that are queued, at work, or being sent
BURST_SECONDS = 0.005  # of one address's work between two looks at all the sockets
COSTLY_BURST_SECONDS = 0.002
TICK_SECONDS = 0.001  # a timer makes the loop look at them, which sleep(0) would not

# Any other server has threads, which are preempted anyway.
UNDER_GEVENT = monkey.is_module_patched("threading")

_is_waiter_reading = ContextVar("is_waiter_reading", default=False)

Semaphore: TypeAlias = lock.Semaphore | threading.Semaphore


def semaphore(size: int) -> Semaphore:
    # gevent's own needs far less memory for each that waits than a patched one.
    return lock.Semaphore(size) if UNDER_GEVENT else threading.Semaphore(size)


def let_others_catch_up() -> None:
    """Between a request's stages, so that several go through each while its code is in the cache.

    On a busy worker this saves about a fifteenth of a move's CPU.
    """
    if UNDER_GEVENT:
        gevent.sleep(0)


@contextmanager
def resting_after() -> Iterator[None]:
    """For costly work that cannot pause on the way. The others then get as long as it took."""
    began = monotonic()
    try:
        yield
    finally:
        sleep(monotonic() - began)


class Pacer:
    """gevent runs a request until it waits for something, and a flood may never have to."""

    def __init__(self, burst_seconds: float) -> None:
        self._burst_seconds = burst_seconds
        self._queue = semaphore(1)
        self._iteration, self._began = -1, 0.0

    def pace(self) -> None:
        """Returns at once, unless its callers have had their burst since the loop came round."""
        if UNDER_GEVENT:
            with self._queue:
                while self._has_had_its_burst():
                    gevent.sleep(TICK_SECONDS)

    def _has_had_its_burst(self) -> bool:
        iteration: int = gevent.get_hub().loop.iteration
        if iteration != self._iteration:
            self._iteration, self._began = iteration, monotonic()
        return monotonic() - self._began > self._burst_seconds


class AddressShare:
    def __init__(self, redis_connections: int) -> None:
        self.pace = Pacer(BURST_SECONDS).pace
        self._connections = semaphore(max(1, redis_connections * 3 // 4))
        self._for_waiters = semaphore(max(1, redis_connections // 4))
        # Apart from the rest, so that it does not hold up the address's own moves either.
        self.pace_costly = Pacer(COSTLY_BURST_SECONDS).pace
        self.costly_work = semaphore(1)
        self.costly_requests: WeakSet[object] = WeakSet()

    def connection(self) -> AbstractContextManager[object]:
        """Around each command to Redis."""
        return nullcontext() if _is_waiter_reading.get() else self._connections

    @contextmanager
    def connection_for_waiter(self) -> Iterator[None]:
        """It must not queue again inside: by then, other addresses' waiters stand behind it."""
        with self._for_waiters:
            token = _is_waiter_reading.set(True)
            try:
                yield
            finally:
                _is_waiter_reading.reset(token)


class Throttle:
    def __init__(self, settings: Settings) -> None:
        self._redis_connections = settings.redis_connections
        self.share_for = lru_cache(maxsize=4096)(self._new_share)

    def _new_share(self, client: str) -> AddressShare:
        return AddressShare(self._redis_connections)
