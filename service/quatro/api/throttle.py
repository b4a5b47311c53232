"""Give each address a share of a web worker, so that no address can hold up the others."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import lru_cache
from time import monotonic, sleep
from weakref import WeakSet

from quatro.api.concurrency import runtime
from quatro.settings import Settings

# One address may have this many costly requests queued, at work, or being sent.
MAX_COSTLY_REQUESTS = 200
# One address may work for this long before the event loop polls all the sockets again.
BURST_SECONDS = 0.005
COSTLY_BURST_SECONDS = 0.002

# This is True inside `connection_for_waiter`, which already holds a place for the request.
_is_waiter_reading = ContextVar("is_waiter_reading", default=False)


class AddressShare:
    """What one address may use of a worker: its time, its Redis connections and costly work."""

    def __init__(self, redis_connections: int) -> None:
        """Give the address's requests 3/4 of the worker's connections, and its waiters 1/4."""
        self.pace = runtime.new_pacer(BURST_SECONDS)
        self._request_connections = runtime.new_semaphore(max(1, redis_connections * 3 // 4))
        self._waiter_connections = runtime.new_semaphore(max(1, redis_connections // 4))
        # Costly work has a pacer of its own, so that it does not hold up the address's own moves.
        self.pace_costly = runtime.new_pacer(COSTLY_BURST_SECONDS)
        self.costly_lock = runtime.new_semaphore(1)
        self.costly_requests: WeakSet[object] = WeakSet()
        self._rested_at = 0.0

    @contextmanager
    def rest_afterwards(self) -> Iterator[None]:
        """Run the block, and hold the address's next such block back for as long as this one took.

        Use it, with the `costly_lock`, around work that cannot pause on the way. Others then get as
        much time, and a single request is not delayed.
        """
        sleep(max(0, self._rested_at - monotonic()))
        started = monotonic()
        try:
            yield
        finally:
            self._rested_at = 2 * monotonic() - started

    def connection(self) -> AbstractContextManager[object]:
        """Return a context manager that holds one of the address's Redis connections.

        Each command to Redis runs inside it. Within `connection_for_waiter`, it holds nothing more.
        """
        return nullcontext() if _is_waiter_reading.get() else self._request_connections

    @contextmanager
    def connection_for_waiter(self) -> Iterator[None]:
        """Run the block holding one of the Redis connections set aside for the address's waiters.

        The block's commands must not also queue with the address's other requests, because by then
        other addresses' waiters are queued behind the block.
        """
        with self._waiter_connections:
            token = _is_waiter_reading.set(True)
            try:
                yield
            finally:
                _is_waiter_reading.reset(token)


class Throttle:
    """The shares of the addresses that one worker has seen lately.

    `share_for(client)` returns an address's share, and creates it on first use.
    """

    def __init__(self, settings: Settings) -> None:
        self._redis_connections = settings.redis_connections
        self.share_for = lru_cache(maxsize=4096)(self._new_share)

    def _new_share(self, client: str) -> AddressShare:
        """Return a fresh share. `client` serves only as the key of the cache around this method."""
        return AddressShare(self._redis_connections)
