"""Redis's time, so that servers whose clocks differ agree on deadlines."""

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
PROMPT_SECONDS = 0.05


class Clock:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._offset: float | None = None
        self._ask_at = 0.0

    def now(self) -> int:
        """Milliseconds since 1970."""
        offset = self._offset
        if offset is None or time.monotonic() >= self._ask_at:
            try:
                offset = self.synchronise()
            except StorageUnavailable as error:
                if offset is None or self._connection.is_total_outage(error):
                    raise
        return int((time.monotonic() + offset) * 1000)

    def synchronise(self) -> float:
        """Ask Redis now. Returns how far its time is ahead of this machine's monotonic one."""
        self._ask_at = (asked := time.monotonic()) + 1
        with without_replicas():
            seconds, microseconds = self._connection.run(_TIME, [keys.HEARTBEAT])
        answered = time.monotonic()
        # A slow answer says little about when it was given.
        prompt = answered - asked < PROMPT_SECONDS
        if prompt:
            self._ask_at = answered + SYNC_INTERVAL_SECONDS
        if prompt or self._offset is None:
            self._offset = int(seconds) + int(microseconds) / 1e6 - (asked + answered) / 2
        return self._offset
