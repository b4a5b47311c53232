"""Writes each process's heartbeat. The gaps between beats become the outages of `downtime.py`."""

import logging
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from quatro.settings import SettingError
from quatro.store import keys
from quatro.store.billing import EXEMPT, billed_to
from quatro.store.clock import Clock
from quatro.store.connection import Connection, Script
from quatro.store.downtime import MAX_GAP_MS, MAX_OUTAGES, RECONNECT_MS
from quatro.store.durability import durably
from quatro.store.failures import StorageFull, StorageUnavailable
from quatro.store.listener import Listener

BEAT_INTERVAL_MS = 300
# A web worker that is silent for this long counts as gone. gunicorn replaces one at the same age.
MAX_FROZEN_MS = 30_000
WARN_INTERVAL_SECONDS = 30

_BEAT, _WRITABLE = Script("heartbeat"), Script("writable")

log = logging.getLogger(__name__)


class Heartbeat:
    """This process's heartbeat.

    A process beats only while every Redis node would take a move, and keep it. Each web worker has
    a beat of its own, because a move that is stuck in one of them is not helped by the others.
    """

    def __init__(self, connection: Connection, clock: Clock, listener: Listener) -> None:
        self._connection = connection
        self._clock = clock
        self._listener = listener
        self._next_warning_at = 0.0
        self._stop = threading.Event()

    def start_for_api(self, check_redis: Callable[[], bool]) -> None:
        """Start a thread that beats for this web worker, to show that players can move.

        `check_redis` is called at once, and then before each beat until it returns True. A
        SettingError from the first call is raised, and one from a later call is logged.
        """
        is_checked, web_worker_id = check_redis(), secrets.token_hex(8)
        # Nothing is read from this channel. Its subscription shows that the process still exists.
        self._listener.add(keys.WEB_WORKER_CHANNEL_PREFIX + web_worker_id, lambda message: None)
        threading.Thread(
            target=self._keep_beating, args=(web_worker_id, check_redis, is_checked), daemon=True
        ).start()

    def stop(self) -> None:
        """Stop the thread that `start_for_api` started."""
        self._stop.set()

    def beat_for_worker(self) -> None:
        """Write one heartbeat as a job worker, and warn if the API servers have stopped beating."""
        api_beat = self._beat(web_worker_id="")
        if api_beat and self._clock.now() - api_beat > MAX_GAP_MS:
            self._warn("No API server is beating, so the clocks stand still")

    def seconds_since_worker_beat(self) -> float:
        """Return the seconds that have passed since any job worker's last heartbeat."""
        last = int(self._connection.call("HGET", keys.HEARTBEAT, "beat") or 0)
        return max(0, self._clock.now() - last) / 1000

    def check_writable(self) -> None:
        """Raise StorageUnavailable unless every Redis node accepts all writes."""
        with durably():
            for key in self._connection.key_on_each_node():
                self._connection.run(_WRITABLE, [key])

    def _beat(self, web_worker_id: str) -> int:
        """Write one heartbeat, and return the time of any web worker's last one, or 0.

        This raises StorageUnavailable if any Redis node refuses writes. A full Redis still takes
        moves, so in that case the beat is written before the error is raised.
        """
        try:
            return self._write_beat(web_worker_id)
        except StorageFull:
            with billed_to(EXEMPT):
                self._write_beat(web_worker_id)
            raise

    def _write_beat(self, web_worker_id: str) -> int:
        """Check that the other nodes take writes, and then run the heartbeat's script."""
        with durably():
            for key in self._connection.key_on_each_node():
                if key != keys.HEARTBEAT:  # The beat itself tests that node.
                    self._connection.run(_WRITABLE, [key])
            arguments = (self._clock.now(), web_worker_id, keys.WEB_WORKER_CHANNEL_PREFIX)
            limits = (MAX_GAP_MS, RECONNECT_MS, MAX_FROZEN_MS, MAX_OUTAGES)
            names = [keys.HEARTBEAT, keys.OUTAGES]
            return int(self._connection.run(_BEAT, names, *arguments, *limits))

    def _keep_beating(
        self, web_worker_id: str, check_redis: Callable[[], bool], is_checked: bool
    ) -> None:
        """Write a web worker's heartbeat until stopped, logging when Redis fails and recovers."""
        while not self._stop.is_set():
            try:
                is_checked = is_checked or check_redis()
                self._beat(web_worker_id)
                if self._next_warning_at:
                    log.warning("Redis takes writes again")
                    self._next_warning_at = 0
            except SettingError as error:
                log.error(str(error))
                is_checked = True
            except StorageUnavailable as error:
                self._warn("Redis takes no writes", cause=error.cause)
            self._stop.wait(BEAT_INTERVAL_MS / 1000)
        with suppress(StorageUnavailable):  # The other processes will notice, a little later.
            self._connection.call("HDEL", keys.HEARTBEAT, f"web:{web_worker_id}")

    def _warn(self, message: str, **facts: str) -> None:
        """Log a warning, unless one was logged within the last WARN_INTERVAL_SECONDS."""
        if monotonic() >= self._next_warning_at:
            self._next_warning_at = monotonic() + WARN_INTERVAL_SECONDS
            log.warning(message, extra={"facts": facts})
