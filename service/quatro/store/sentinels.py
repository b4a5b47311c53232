"""Follows a Redis master through its Sentinels' announcements.

In a planned failover the old master goes on taking writes after one replica was promoted, and
another replica goes on confirming them. So commands are held from the first announcement until the
promotion, and a change that was under way is not acknowledged.
"""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from redis.connection import AbstractConnection
from redis.sentinel import MasterNotFoundError

from quatro.store.connection import CommandThrottle, Connection
from quatro.store.failures import StorageUnavailable
from quatro.store.node import Address, Command, Node

# Each Sentinel is asked this often even with no announcement, since one can be missed.
POLL_INTERVAL_SECONDS = 1.0
MAX_HOLD_SECONDS = 1.5


class SentinelReport(NamedTuple):
    """What one Sentinel says about the master."""

    epoch: int
    master: Address
    promoting: bool  # This is True while a replica is about to take over.


class SentinelConnection(Connection):
    """A connection to whichever Redis the Sentinels name as the master."""

    def __init__(
        self,
        master_name: str,
        sentinels: Sequence[Node],
        node_at: Callable[[Address], Node],
        pool_size: int,
        throttle: CommandThrottle,
    ) -> None:
        super().__init__(pool_size, throttle)
        self._master_name = master_name
        self._sentinels = sentinels
        self._node_at = node_at
        self._reports: dict[int, SentinelReport] = {}
        self._address: Address | None = None
        self._node: Node | None = None
        self._last_error: Exception | None = None  # This is the last error in reaching a Sentinel.
        self._settled = threading.Event()
        self._lock = threading.Lock()
        self._started = False

    def open(self) -> AbstractConnection:
        """Return a new pub/sub connection to the current master."""
        return self._master().open()

    def _nodes(self) -> list[Node]:
        """Return a list of just the current master."""
        return [self._master()]

    def _exchange(self, commands: Sequence[Command], is_durable: bool) -> list[Any]:
        """Send commands to the master and return the replies.

        Durable commands raise StorageUnavailable if the master changed while they ran.
        """
        node = self._master()
        replies = node.exchange(commands, is_durable)
        if is_durable and self._master() is not node:
            raise StorageUnavailable("Failover", "is failing over")
        return replies

    def _master(self) -> Node:
        """Return the current master, waiting up to MAX_HOLD_SECONDS if a failover is under way."""
        if not self._started:
            self._start_following()
        if not self._settled.wait(MAX_HOLD_SECONDS) or self._node is None:
            raise MasterNotFoundError from self._last_error
        return self._node

    def _start_following(self) -> None:
        """Start a thread to follow each Sentinel, unless they have been started."""
        with self._lock:
            for index in () if self._started else range(len(self._sentinels)):
                threading.Thread(target=self._follow_forever, args=(index,), daemon=True).start()
            self._started = True

    def _follow_forever(self, index: int) -> None:
        """Ask the Sentinel at this index for the master after each announcement, for ever."""
        while True:
            subscriber: Any = self._sentinels[index].open()
            querier: Any = self._sentinels[index].open()
            try:
                subscriber.send_command("PSUBSCRIBE", "*")
                while True:
                    while subscriber.can_read():
                        subscriber.read_response()
                    self._apply_report(index, self._query_sentinel(querier))
                    subscriber.can_read(timeout=POLL_INTERVAL_SECONDS)
            except Exception as error:
                self._last_error = error
            self._apply_report(index, None)
            for connection in (subscriber, querier):
                with suppress(Exception):
                    connection.disconnect()
            time.sleep(0.2)

    def _query_sentinel(self, sentinel: Any) -> SentinelReport:
        """Ask one Sentinel which server is the master, and whether a failover is under way."""
        sentinel.send_command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._master_name)
        host, port = sentinel.read_response()
        sentinel.send_command("SENTINEL", "MASTER", self._master_name)
        reply = sentinel.read_response()
        facts = dict(zip(reply[::2], reply[1::2], strict=True))
        # A Sentinel gives out the promoted replica's address before it lists that replica as the
        # master.
        unchanged = (host, port) == (facts[b"ip"], facts[b"port"])
        return SentinelReport(
            epoch=int(facts[b"config-epoch"]),
            master=(host.decode(), int(port)),
            promoting=unchanged and b"failover_in_progress" in facts[b"flags"],
        )

    def _apply_report(self, index: int, report: SentinelReport | None) -> None:
        """Record one Sentinel's report, or None if it is unreachable, and update the master.

        Only the reports of the newest epoch count. Commands are held while any says `promoting`.
        """
        with self._lock:
            if report:
                self._reports[index] = report
            else:
                self._reports.pop(index, None)
            newest = max((each.epoch for each in self._reports.values()), default=None)
            current = [each for each in self._reports.values() if each.epoch == newest]
            if any(each.promoting for each in current):
                self._settled.clear()
                return
            if current and self._address not in [each.master for each in current]:
                self._address = current[0].master
                self._node = self._node_at(self._address)
                self.generation += 1
            if self._node:
                self._settled.set()
