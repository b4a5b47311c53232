"""The heartbeats of workers and API servers, which show when no player could have moved."""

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
LATE_MILLISECONDS = 900  # past this, an outage of the API may have begun
GAP_MILLISECONDS = 1500
WARN_SECONDS = 30

_BEAT, _WRITABLE = Script("heartbeat"), Script("writable")
_WORKER, _API = 1, 3  # where their fields begin in the script's list

log = logging.getLogger(__name__)


class Beats(NamedTuple):
    """The fields of the hash. Each is 0 until its first beat."""

    beat: int = 0  # a worker's last
    resumed: int = 0  # since when the workers' have had no gap
    api_beat: int = 0
    api_resumed: int = 0


class Heartbeat:
    """A process beats only while every Redis node would take its writes, and keep them."""

    def __init__(self, connection: Connection, clock: Clock) -> None:
        self._connection = connection
        self._clock = clock
        self._last = (0, Beats())
        self._warn_at = 0.0
        self._stop = threading.Event()

    def start_for_api(self, check_redis: Callable[[], bool]) -> None:
        """Tells the workers, until `stop`, that players can move.

        `check_redis` is called now, and again until it returns True. Only now may it raise.
        """
        checked = check_redis()
        threading.Thread(
            target=self._keep_beating, args=(check_redis, checked), daemon=True
        ).start()

    def stop(self) -> None:
        self._stop.set()

    def beat_for_worker(self) -> None:
        self._last = at, beats = self._beat(_WORKER)
        if beats.api_beat and at - beats.api_beat > GAP_MILLISECONDS:
            self._warn("No API server is beating, so the clocks stand still")

    def up_since(self) -> int | None:
        """For a worker: since when both it and the API have had no gap, or None if the API is out.

        It beats if it is time to, so that no job overlooks a gap.
        """
        if self._clock.now() - self._last[0] >= BEAT_INTERVAL_MS:
            self.beat_for_worker()
        at, beats = self._last
        if at - beats.api_beat > LATE_MILLISECONDS:
            return None
        return max(beats.resumed, beats.api_resumed)

    def seconds_since_worker_beat(self) -> float:
        """Since any worker's last beat."""
        last = int(self._connection.call("HGET", keys.HEARTBEAT, "beat") or 0)
        return max(0, self._clock.now() - last) / 1000

    def check_writable(self) -> None:
        """Raises Unavailable unless every node would take a move."""
        with durably():
            for key in self._connection.key_on_each_node():
                self._connection.run(_WRITABLE, [key])

    def _beat(self, whose: int) -> tuple[int, Beats]:
        # A job may beat, and its payer's exemption must not hide that Redis is full.
        with durably(), billed_to(None):
            for key in self._connection.key_on_each_node():
                if key != keys.HEARTBEAT:  # the beat itself tries that node
                    self._connection.run(_WRITABLE, [key])
            now = self._clock.now()
            times = self._connection.run(_BEAT, [keys.HEARTBEAT], now, GAP_MILLISECONDS, whose)
        return now, Beats._make(int(time or 0) for time in times)

    def _keep_beating(self, check_redis: Callable[[], bool], checked: bool) -> None:
        while not self._stop.is_set():
            try:
                checked = checked or check_redis()
                self._beat(_API)
                if self._warn_at:
                    log.warning("Redis takes writes again")
                    self._warn_at = 0
            except SettingError as error:
                log.error(str(error))
                checked = True
            except StorageUnavailable as error:
                self._warn("Redis takes no writes", cause=error.cause)
            self._stop.wait(BEAT_INTERVAL_MS / 1000)

    def _warn(self, message: str, **facts: str) -> None:
        if monotonic() >= self._warn_at:
            self._warn_at = monotonic() + WARN_SECONDS
            log.warning(message, extra={"facts": facts})
