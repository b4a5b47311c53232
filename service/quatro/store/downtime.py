"""Reads the service's outages, so that no clock and no expiry counts the time that they took.

The heartbeats write the outages. They are read only once something seems to have run out, so a
move never pays for them.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from quatro.store import keys
from quatro.store.clock import Clock
from quatro.store.connection import Connection

MAX_GAP_MS = 1500  # A longer silence is an outage.
RECONNECT_MS = 5000  # Each outage lasts this much longer, which is the SDK's longest pause.
MAX_OUTAGES = 1000
RECHECK_MS = 500  # What an outage has postponed is looked at again no sooner than this.

Period: TypeAlias = Sequence[int]
"""A start and an end. The end may lie in the future."""


class Outages(NamedTuple):
    """The outages since some time, and how far the heartbeats vouch for the service."""

    periods: list[Period]
    up_at: int  # Every process has beaten since this time. What came after is not yet known.


def total_ms(periods: Iterable[Period], since: int, until: int) -> int:
    """Return how much of the time from `since` to `until` lies within at least one period."""
    total = 0
    for start, end in sorted(map(tuple, periods)):
        start, end = max(start, since), min(end, until)
        if end > start:
            total, since = total + end - start, end
    return total


class Downtime:
    """Tells when the service was down."""

    def __init__(self, connection: Connection, clock: Clock) -> None:
        self._connection = connection
        self._clock = clock

    def read_outages(self, since: int) -> Outages:
        """Return the outages that ended after `since`, including one that is still going on."""
        (up_at, worker_beat), listed = self._connection.batch(
            [
                ("HMGET", keys.HEARTBEAT, "up_at", "beat"),
                ("ZRANGEBYSCORE", keys.OUTAGES, since, "+inf", "WITHSCORES"),
            ]
        )
        now = self._clock.now()
        up_at = int(up_at or worker_beat or now)  # Earlier releases wrote no `up_at`.
        periods: list[Period] = [
            (int(start), int(float(end)))
            for start, end in zip(listed[::2], listed[1::2], strict=True)
        ]
        if now - up_at > MAX_GAP_MS:  # No heartbeat may have recorded this one yet.
            periods.append((up_at, now + RECONNECT_MS))
        return Outages(periods, up_at)

    def postpone(self, due: int, since: int) -> int:
        """Return when a wait from `since` to `due` really runs out, once outages are left out.

        A `due` in the future is returned as it is, so ask again when that time comes.
        """
        if due > (now := self._clock.now()):
            return due
        due += total_ms(self.read_outages(since).periods, since, now)
        return due if due <= now else max(due, now + RECHECK_MS)
