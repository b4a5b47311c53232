"""Shares one worker's delivery slots, so that no receiver is flooded and none holds up another."""

import asyncio
import heapq
from collections import Counter
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from itertools import count
from typing import NamedTuple

MAX_IN_FLIGHT_PER_CLIENT_AND_HOST = 32  # One client cannot take all of a host that others use.
MAX_IN_FLIGHT_PER_HOST = 64
MAX_IN_FLIGHT_PER_CLIENT = 128
MAX_IN_FLIGHT = 800  # This stays within the usual limit on open files.


class Claimant(NamedTuple):
    """One webhook, as far as sharing goes. All of its deliveries have one queue."""

    client: str  # This is the address that set the webhook.
    owner: str  # This is a registered player's name, or else the URL.
    host: tuple[str, int | None]

    def pools(self) -> dict[Hashable, int]:
        """Return the pools in each of which a delivery takes a slot, with their sizes."""
        return {
            (self.client, self.host): MAX_IN_FLIGHT_PER_CLIENT_AND_HOST,
            self.host: MAX_IN_FLIGHT_PER_HOST,
            self.client: MAX_IN_FLIGHT_PER_CLIENT,
            None: MAX_IN_FLIGHT,
        }


class _Request(NamedTuple):
    """A delivery that waits for a slot. These sort by deadline, and then by arrival."""

    deadline: float
    arrival: int
    granted: asyncio.Future[None]


class DeliverySlots:
    """Hands out slots on one event loop.

    A webhook gets another slot only while each pool has more free than that webhook holds. So one
    that hangs takes half of a pool, a second takes half of the rest, and others still get through.
    A free slot goes to the webhook that holds the fewest, and then to the nearest deadline.
    """

    def __init__(self) -> None:
        self._in_flight = Counter[Hashable]()  # The keys are claimants and pools.
        self._queues: dict[Claimant, list[_Request]] = {}
        self._arrivals = count()

    @asynccontextmanager
    async def hold(self, claimant: Claimant, deadline: float) -> AsyncIterator[None]:
        """Wait for a slot, and hold it until the `async with` ends."""
        granted = asyncio.get_running_loop().create_future()
        request = _Request(deadline, next(self._arrivals), granted)
        heapq.heappush(self._queues.setdefault(claimant, []), request)
        self._grant_free_slots()
        try:
            await granted
            yield
        finally:
            if not granted.cancelled():
                self._in_flight -= Counter([claimant, *claimant.pools()])
                self._grant_free_slots()

    def _grant_free_slots(self) -> None:
        """Wake waiting deliveries, the most deserving first, until none may have a slot."""
        while eligible := [claimant for claimant in self._queues if self._may_take(claimant)]:
            claimant = min(eligible, key=lambda c: (self._in_flight[c], self._queues[c][0]))
            granted = heapq.heappop(self._queues[claimant]).granted
            if not self._queues[claimant]:
                del self._queues[claimant]
            if not granted.cancelled():
                self._in_flight.update([claimant, *claimant.pools()])
                granted.set_result(None)

    def _may_take(self, claimant: Claimant) -> bool:
        """Return True if every pool has more free slots than this claimant holds."""
        held = self._in_flight[claimant]
        return all(size - self._in_flight[pool] > held for pool, size in claimant.pools().items())
