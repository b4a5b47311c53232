"""Following a master through its Sentinels' announcements.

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

ASK_SECONDS = 1.0  # also with no announcement, since one can be missed
HOLD_SECONDS = 1.5


class Report(NamedTuple):
    epoch: int
    master: Address
    promoting: bool  # a replica is about to take over


class SentinelConnection(Connection):
    def __init__(
        self,
        name: str,
        sentinels: Sequence[Node],
        node_at: Callable[[Address], Node],
        size: int,
        throttle: CommandThrottle,
    ) -> None:
        super().__init__(size, throttle)
        self._name = name
        self._sentinels = sentinels
        self._node_at = node_at
        self._reports: dict[int, Report] = {}
        self._address: Address | None = None
        self._node: Node | None = None
        self._failure: Exception | None = None  # the last in reaching a Sentinel
        self._settled = threading.Event()
        self._lock = threading.Lock()
        self._started = False

    def open(self) -> AbstractConnection:
        return self._master().open()

    def _nodes(self) -> list[Node]:
        return [self._master()]

    def _exchange(self, commands: Sequence[Command], is_durable: bool) -> list[Any]:
        node = self._master()
        replies = node.exchange(commands, is_durable)
        if is_durable and self._master() is not node:
            raise StorageUnavailable("Failover", "is failing over")
        return replies

    def _master(self) -> Node:
        if not self._started:
            self._start()
        if not self._settled.wait(HOLD_SECONDS) or self._node is None:
            raise MasterNotFoundError from self._failure
        return self._node

    def _start(self) -> None:
        with self._lock:
            for index in () if self._started else range(len(self._sentinels)):
                threading.Thread(target=self._follow_forever, args=(index,), daemon=True).start()
            self._started = True

    def _follow_forever(self, index: int) -> None:
        while True:
            news: Any = self._sentinels[index].open()
            asking: Any = self._sentinels[index].open()
            try:
                news.send_command("PSUBSCRIBE", "*")
                while True:
                    while news.can_read():
                        news.read_response()
                    self._take(index, self._ask(asking))
                    news.can_read(timeout=ASK_SECONDS)
            except Exception as error:
                self._failure = error
            self._take(index, None)
            for connection in (news, asking):
                with suppress(Exception):
                    connection.disconnect()
            time.sleep(0.2)

    def _ask(self, sentinel: Any) -> Report:
        sentinel.send_command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._name)
        host, port = sentinel.read_response()
        sentinel.send_command("SENTINEL", "MASTER", self._name)
        listed = sentinel.read_response()
        facts = dict(zip(listed[::2], listed[1::2], strict=True))
        # It gives out the promoted replica's address before it lists that one as the master.
        unchanged = (host, port) == (facts[b"ip"], facts[b"port"])
        return Report(
            epoch=int(facts[b"config-epoch"]),
            master=(host.decode(), int(port)),
            promoting=unchanged and b"failover_in_progress" in facts[b"flags"],
        )

    def _take(self, index: int, report: Report | None) -> None:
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
