"""Each address gets a share of a web worker, so that whatever one asks for, the others get in."""

import threading
from functools import lru_cache
from time import monotonic
from typing import TypeAlias
from weakref import WeakSet

import gevent
from gevent import lock, monkey

from quatro.settings import Settings

MOST_COSTLY = 200  # requests of one address that are queued, at work, or being sent
BURST_SECONDS = 0.005  # of one address's work between two looks at all the sockets
TICK_SECONDS = 0.001  # a timer makes the loop look at them, which sleep(0) would not

# Any other server has threads, which are preempted anyway.
UNDER_GEVENT = monkey.is_module_patched("threading")

Semaphore: TypeAlias = lock.Semaphore | threading.Semaphore


def semaphore(size: int) -> Semaphore:
    # gevent's own needs far less memory for each that waits than a patched one.
    return lock.Semaphore(size) if UNDER_GEVENT else threading.Semaphore(size)


class Share:
    def __init__(self, redis_connections: int) -> None:
        self.connections = semaphore(max(1, redis_connections * 3 // 4))
        self.waiters_reading = semaphore(max(1, redis_connections // 4))
        self.costly_work = semaphore(1)
        self.costly_requests: WeakSet[object] = WeakSet()
        self._queue = semaphore(1)
        self._iteration, self._began = -1, 0.0

    def pace(self) -> None:
        """Returns at once, unless this address has had its burst since the loop last came round.

        gevent runs a request until it waits for something, and a flood may never have to.
        """
        if UNDER_GEVENT:
            with self._queue:
                while self._has_had_its_burst():
                    gevent.sleep(TICK_SECONDS)

    def _has_had_its_burst(self) -> bool:
        iteration: int = gevent.get_hub().loop.iteration
        if iteration != self._iteration:
            self._iteration, self._began = iteration, monotonic()
        return monotonic() - self._began > BURST_SECONDS


class Throttle:
    def __init__(self, settings: Settings) -> None:
        self._redis_connections = settings.redis_connections
        self.share_of = lru_cache(maxsize=4096)(self._new_share)

    def _new_share(self, client: str) -> Share:
        return Share(self._redis_connections)
