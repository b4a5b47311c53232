"""Holding a request until its game changes, its client leaves, or the server stops."""

from __future__ import annotations

import resource
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from socket import MSG_DONTWAIT, MSG_PEEK, socket
from typing import Any

import gevent
from gevent import event, monkey

from quatro.games import playing
from quatro.games.credentials import Caller
from quatro.games.tables import Tables
from quatro.refusal import Refusal
from quatro.store import keys
from quatro.store.listener import Listener
from quatro.table import Table


class Waiters:
    def __init__(self, tables: Tables, listener: Listener) -> None:
        settings = tables.settings
        self.tables = tables
        self.listener = listener
        self.open: set[Wait] = set()
        self.stopping = False
        self.on_count: Callable[[int], None] = lambda count: None
        # Running out of files would hang every route, so leave some for those that do not wait.
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        spare = settings.max_waiters if files < 0 else max(files - 1000, files // 2)
        self.most = min(settings.max_waiters, spare)
        # Thousands can wake at once. They queue here, and leave the pool free for moves.
        self.readers = threading.Semaphore(max(1, settings.redis_connections // 4))
        # A wait looks at its game this often, which also shows that its owner is still there.
        presence = min(settings.abandon_seconds, settings.seek_seconds)
        self.longest_nap = min(settings.heartbeat_seconds, presence / 4)

    def begin(self, game_id: str, caller: Caller, client: socket | None) -> Wait:
        if self.stopping:
            raise Refusal("unavailable", "This server is stopping; try again", retry_after=1)
        if len(self.open) >= self.most:
            detail = (
                "Too many clients are waiting on this server; try again, or ask without waiting"
            )
            raise Refusal("unavailable", detail, retry_after=2)
        return Wait(self, game_id, caller, client)

    def release_all(self) -> None:
        self.stopping = True
        for wait in tuple(self.open):
            wait.wake(None)


class Wait:
    """Registered before its first read, so that no change can fall between the two."""

    def __init__(self, waiters: Waiters, game_id: str, caller: Caller, client: socket | None):
        self._waiters, self._game_id, self._caller = waiters, game_id, caller
        self._channels = [keys.game_channel(game_id), *filter(None, [caller.channel])]
        self._gone = False
        self._watcher: Any = None
        self._woken: event.Event | threading.Event
        if monkey.is_module_patched("threading"):
            self._woken = event.Event()
            if client:
                self._watcher = gevent.get_hub().loop.io(client.fileno(), 1)
                self._watcher.start(self._client_stirred, client)
        else:
            self._woken = threading.Event()
        waiters.open.add(self)
        waiters.on_count(len(waiters.open))
        for channel in self._channels:
            waiters.listener.add(channel, self.wake)

    def wake(self, message: bytes | None) -> None:
        self._woken.set()

    def states(self, seconds: float = float("inf")) -> Iterator[tuple[Table, int | None]]:
        """The game now, after each change, and at every heartbeat."""
        waiters, until = self._waiters, time.monotonic() + seconds
        while not self._gone:
            with waiters.readers:
                self._woken.clear()
                if self._caller.recheck:
                    self._caller.recheck()
                state = playing.look(waiters.tables, self._caller, self._game_id)
            yield state
            del state  # an idle waiter should hold as little as it can
            left = until - time.monotonic()
            if left <= 0 or waiters.stopping:
                return
            self._woken.wait(min(left, waiters.longest_nap))
            if waiters.stopping:
                return

    def until(self, done: Callable[[Table, int | None], bool], seconds: float) -> Table | None:
        """The first state that is `done`, or else the last; None if the client had left already."""
        table = None
        with closing(self):
            for table, seat in self.states(seconds):
                if done(table, seat):
                    break
        return table

    def close(self) -> None:
        self._waiters.open.discard(self)
        self._waiters.on_count(len(self._waiters.open))
        for channel in self._channels:
            self._waiters.listener.remove(channel, self.wake)
        if self._watcher:
            self._watcher.close()
            self._watcher = None

    def _client_stirred(self, client: socket) -> None:
        self._watcher.stop()
        try:
            # Bytes are a pipelined request; none mean that the client has hung up.
            self._gone = not client._sock.recv(1, MSG_PEEK | MSG_DONTWAIT)  # type: ignore[attr-defined]
        except BlockingIOError:
            self._watcher.start(self._client_stirred, client)
        except OSError:
            self._gone = True
        if self._gone:
            self._woken.set()
