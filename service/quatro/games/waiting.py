"""Holding a request until its game changes, its client leaves, or the server stops."""

from __future__ import annotations

import math
import resource
import threading
import time
from collections.abc import Callable
from socket import MSG_DONTWAIT, MSG_PEEK, socket
from typing import Any

import gevent
from gevent import event, lock, monkey

from quatro.games import playing
from quatro.games.repository import GameRepository, no_such_game
from quatro.players.credentials import Caller
from quatro.refusal import Refusal
from quatro.store import keys
from quatro.store.listener import Listener
from quatro.table import Table


class Waiters:
    def __init__(self, tables: GameRepository, listener: Listener) -> None:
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
        # gevent's own semaphore needs far less memory for each than a patched one.
        self.green = monkey.is_module_patched("threading")
        semaphore = lock.Semaphore if self.green else threading.Semaphore
        self.readers = semaphore(max(1, settings.redis_connections // 4))
        # A wait looks at its game this often, which also shows that its owner is still there.
        presence = min(settings.abandon_seconds, settings.seek_seconds)
        self.longest_nap = min(settings.heartbeat_seconds, presence / 4)

    def begin(self, game_id: str, caller: Caller, client: socket | None) -> Wait:
        if not keys.GAME_ID.fullmatch(game_id):  # a client's text must never name a channel
            raise no_such_game()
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

    __slots__ = (
        "_caller",
        "_channels",
        "_game_id",
        "_gone",
        "_heard",
        "_seen",
        "_waiters",
        "_watcher",
        "_woken",
    )

    def __init__(self, waiters: Waiters, game_id: str, caller: Caller, client: socket | None):
        self._waiters, self._game_id, self._caller = waiters, game_id, caller
        self._channels = [keys.game_channel(game_id), *filter(None, [caller.channel])]
        self._gone = False
        self._seen = 0  # the newest version that its owner has
        self._heard = 0.0  # the newest announced since the last look; infinite if unknown
        self._watcher: Any = None
        self._woken: event.Event | threading.Event
        if waiters.green:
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
        self._heard = max(self._heard, int(message) if message else math.inf)
        if self._heard > self._seen:
            self._woken.set()

    def has_seen(self, version: int) -> None:
        """News of this version, or of an earlier one, is no reason to look again."""
        self._seen = version
        self._woken.clear()
        if self._heard > version:
            self._woken.set()

    def look(self) -> tuple[Table, int | None]:
        with self._waiters.readers:
            self._heard = 0
            if self._caller.recheck:
                self._caller.recheck()
            table, seat = playing.look(self._waiters.tables, self._caller, self._game_id)
        self.has_seen(table.version)
        return table, seat

    def nap(self, seconds: float) -> bool:
        """Until it is worth looking again. False once the client or the server is leaving."""
        if not self._gone and not self._waiters.stopping:
            self._woken.wait(min(seconds, self._waiters.longest_nap))
        return not self._gone and not self._waiters.stopping

    def until(self, done: Callable[[Table, int | None], bool], seconds: float) -> Table:
        """The first state that is `done`, or else the one in which the wait ends."""
        end, goes_on = time.monotonic() + seconds, True
        try:
            if self._seen:
                goes_on = self.nap(seconds)
            while True:
                table, seat = self.look()
                if done(table, seat) or not goes_on or (left := end - time.monotonic()) <= 0:
                    return table
                del table  # thousands may be idle, so each holds as little as it can
                goes_on = self.nap(left)
        finally:
            self.close()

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
