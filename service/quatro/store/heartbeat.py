"""Writes the heartbeats of workers and API servers, whose gaps show when no one could move."""

import logging
import threading
from collections.abc import Callable
from time import monotonic
from typing import NamedTuple

from quatro.settings import SettingError
from quatro.store import keys
from quatro.store.billing import billed_to
from quatro.store.clock import Clock
from quatro.store.connection import Connection, Script
from quatro.store.durability import durably
from quatro.store.failures import StorageUnavailable

BEAT_INTERVAL_MS = 300
API_LATE_MS = 900  # If the API's last beat is older than this, an outage may have begun.
MAX_GAP_MS = 1500
WARN_INTERVAL_SECONDS = 30

_BEAT, _WRITABLE = Script("heartbeat"), Script("writable")
_WORKER, _API = 1, 3  # These are the positions of each side's first field in the script's list.

log = logging.getLogger(__name__)


class Beats(NamedTuple):
    """The fields of the heartbeat hash. Each is a time, or 0 until its first beat."""

    beat: int = 0  # This is the time of any worker's last beat.
    resumed: int = 0  # The workers' beats have had no gap since this time.
    api_beat: int = 0
    api_resumed: int = 0


class Heartbeat:
    """This process's heartbeat, and what it knows of outages.

    A process beats only while every Redis node would take its writes, and keep them.
    """

    def __init__(self, connection: Connection, clock: Clock) -> None:
        self._connection = connection
        self._clock = clock
        self._last_beat = (0, Beats())
        self._next_warning_at = 0.0
        self._stop = threading.Event()

    def start_for_api(self, check_redis: Callable[[], bool]) -> None:
        """Start a thread that beats for this API server, to tell the workers that players can move.

        `check_redis` is called at once, and then before each beat until it returns True. A
        SettingError from the first call is raised, and one from a later call is logged.
        """
        is_checked = check_redis()
        threading.Thread(
            target=self._keep_beating, args=(check_redis, is_checked), daemon=True
        ).start()

    def stop(self) -> None:
        """Stop the thread that `start_for_api` started."""
        self._stop.set()

    def beat_for_worker(self) -> None:
        """Write one heartbeat as a job worker, and warn if the API servers have stopped beating."""
        self._last_beat = at, beats = self._beat(_WORKER)
        if beats.api_beat and at - beats.api_beat > MAX_GAP_MS:
            self._warn("No API server is beating, so the clocks stand still")

    def up_since(self) -> int | None:
        """Return the time since which the workers and the API have both run without a gap.

        Return None if the API is down. Only workers call this. It beats first if a beat is due, so
        that no job overlooks a gap.
        """
        if self._clock.now() - self._last_beat[0] >= BEAT_INTERVAL_MS:
            self.beat_for_worker()
        at, beats = self._last_beat
        if at - beats.api_beat > API_LATE_MS:
            return None
        return max(beats.resumed, beats.api_resumed)

    def seconds_since_worker_beat(self) -> float:
        """Return the seconds that have passed since any job worker's last heartbeat."""
        last = int(self._connection.call("HGET", keys.HEARTBEAT, "beat") or 0)
        return max(0, self._clock.now() - last) / 1000

    def check_writable(self) -> None:
        """Raise StorageUnavailable unless every Redis node would accept a move."""
        with durably():
            for key in self._connection.key_on_each_node():
                self._connection.run(_WRITABLE, [key])

    def _beat(self, side: int) -> tuple[int, Beats]:
        """Write one heartbeat for `_WORKER` or `_API`, and return its time and all the beats.

        This raises StorageUnavailable if any Redis node refuses writes.
        """
        # A job may beat, and its payer's exemption must not hide that Redis is full.
        with durably(), billed_to(None):
            for key in self._connection.key_on_each_node():
                if key != keys.HEARTBEAT:  # The beat itself tests that node.
                    self._connection.run(_WRITABLE, [key])
            now = self._clock.now()
            times = self._connection.run(_BEAT, [keys.HEARTBEAT], now, MAX_GAP_MS, side)
        return now, Beats._make(int(time or 0) for time in times)

    def _keep_beating(self, check_redis: Callable[[], bool], is_checked: bool) -> None:
        """Write the API's heartbeat until stopped, logging when Redis fails and recovers."""
        while not self._stop.is_set():
            try:
                is_checked = is_checked or check_redis()
                self._beat(_API)
                if self._next_warning_at:
                    log.warning("Redis takes writes again")
                    self._next_warning_at = 0
            except SettingError as error:
                log.error(str(error))
                is_checked = True
            except StorageUnavailable as error:
                self._warn("Redis takes no writes", cause=error.cause)
            self._stop.wait(BEAT_INTERVAL_MS / 1000)

    def _warn(self, message: str, **facts: str) -> None:
        """Log a warning, unless one was logged within the last WARN_INTERVAL_SECONDS."""
        if monotonic() >= self._next_warning_at:
            self._next_warning_at = monotonic() + WARN_INTERVAL_SECONDS
            log.warning(message, extra={"facts": facts})
