"""Tells the time by Redis's clock, so that servers whose clocks differ agree on deadlines."""

import time

from quatro.store import keys
from quatro.store.connection import Connection, Script
from quatro.store.durability import without_replicas
from quatro.store.failures import StorageUnavailable

# Every time and duration that is stored is in milliseconds.
HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
WEEK_MS = 7 * DAY_MS

_TIME = Script("time")
SYNC_INTERVAL_SECONDS = 10
MAX_ROUND_TRIP_SECONDS = 0.05


class Clock:
    """Redis's time, kept as an offset from this machine's monotonic clock."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._offset: float | None = None
        self._next_sync_at = 0.0

    def now(self) -> int:
        """Return Redis's time in milliseconds since 1970, synchronising first if that is due.

        If synchronising fails, the last offset is used, unless there is none or all of Redis is
        silent.
        """
        offset = self._offset
        if offset is None or time.monotonic() >= self._next_sync_at:
            try:
                offset = self.synchronise()
            except StorageUnavailable as error:
                if offset is None or self._connection.is_total_outage(error):
                    raise
        return int((time.monotonic() + offset) * 1000)

    def synchronise(self) -> float:
        """Ask Redis for its time, and return its lead in seconds over the monotonic clock."""
        self._next_sync_at = (asked_at := time.monotonic()) + 1
        with without_replicas():
            seconds, microseconds = self._connection.run(_TIME, [keys.HEARTBEAT])
        answered_at = time.monotonic()
        # A slow answer says little about when Redis read its clock.
        is_prompt = answered_at - asked_at < MAX_ROUND_TRIP_SECONDS
        if is_prompt:
            self._next_sync_at = answered_at + SYNC_INTERVAL_SECONDS
        if is_prompt or self._offset is None:
            self._offset = int(seconds) + int(microseconds) / 1e6 - (asked_at + answered_at) / 2
        return self._offset
