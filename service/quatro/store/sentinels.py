"""Following a master through its Sentinels' announcements.

In a planned failover the old master takes writes for ten seconds after its replica was promoted,
and they are all lost. So commands are held from the first announcement until the promotion.
"""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from redis.connection import AbstractConnection
from redis.sentinel import MasterNotFoundError

from quatro.store.connection import Command, Direct

Address: TypeAlias = tuple[str, int]

ASK_SECONDS = 1.0  # also with no announcement, since one can be missed
HOLD_SECONDS = 1.5


class Report(NamedTuple):
    epoch: int
    master: Address
    promoting: bool  # a replica is about to take over


class Followed(Direct):
    def __init__(
        self,
        options: Mapping[str, Any],
        size: int,
        master: str,
        sentinels: Sequence[Callable[[], AbstractConnection]],
    ) -> None:
        super().__init__(options, size, locate=self._find_master)
        self._name = master
        self._sentinels = list(sentinels)
        self._reports: dict[int, Report] = {}
        self._master: Address | None = None
        self._settled = threading.Event()
        self._lock = threading.Lock()
        self._started = False

    def _exchange(self, commands: Sequence[Command]) -> list[Any]:
        self._find_master()
        return super()._exchange(commands)

    def _find_master(self) -> Address:
        if not self._started:
            self._start()
        if not self._settled.wait(HOLD_SECONDS) or self._master is None:
            raise MasterNotFoundError
        return self._master

    def _start(self) -> None:
        with self._lock:
            for index in () if self._started else range(len(self._sentinels)):
                threading.Thread(target=self._follow_forever, args=(index,), daemon=True).start()
            self._started = True

    def _follow_forever(self, index: int) -> None:
        while True:
            news: Any = self._sentinels[index]()
            asking: Any = self._sentinels[index]()
            with suppress(Exception):
                news.send_command("PSUBSCRIBE", "*")
                while True:
                    while news.can_read():
                        news.read_response()
                    self._take(index, self._ask(asking))
                    news.can_read(timeout=ASK_SECONDS)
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
            if current and self._master not in [each.master for each in current]:
                self._master = current[0].master
                self.leave_server()
            if self._master:
                self._settled.set()
