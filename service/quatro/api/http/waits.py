"""Holding a request until its subject changes, its client leaves, or the server stops."""

from __future__ import annotations

import math
import resource
import threading
import time
from collections.abc import Callable, Sequence
from socket import MSG_DONTWAIT, MSG_PEEK, socket
from typing import Any, Generic, Protocol, TypeVar

import gevent
from gevent import event, monkey

from quatro.api.http.turns import Gate, semaphore
from quatro.errors import Code, Refusal
from quatro.settings import Settings
from quatro.store.listener import Listener

# A bot's reply mostly comes sooner than this, and then its client's socket need not be watched.
UNWATCHED_SECONDS = 0.2


class Versioned(Protocol):
    @property
    def version(self) -> int: ...


Result = TypeVar("Result")
State = TypeVar("State", bound=Versioned, covariant=True)


class Subject(Protocol[State]):
    """Anything whose changes are numbered and announced."""

    def channels(self) -> Sequence[str]:
        """A message there is a new version's number and perhaps news, or empty for: look again."""

    def told(self, news: bytes) -> State | None:
        """What it is after that news, if that can be known with no read."""

    def look(self) -> State:
        """Read it as it is now, or raise a Refusal if the waiter may no longer see it."""


class Waiters:
    def __init__(
        self, settings: Settings, listener: Listener, looks: Gate, on_count: Callable[[int], None]
    ) -> None:
        self.listener = listener
        self.on_count = on_count
        self.open: set[Wait[Versioned]] = set()
        self.by_client: dict[str, dict[Wait[Versioned], None]] = {}  # each oldest first
        self.stopping = False
        # Running out of files would hang every route, so leave some for those that do not wait.
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        spare = settings.max_waiters if files < 0 else max(files - 1000, files // 2)
        self.most = min(settings.max_waiters, spare)
        # Thousands can wake at once. They queue here, and leave the pool free for moves.
        self._looks = looks
        self.pace = looks.pacer.pace
        self.green = monkey.is_module_patched("threading")
        self._readers = semaphore(max(1, settings.redis_connections // 4))
        # A wait looks at its subject this often, which also shows that its owner is still there.
        presence = min(settings.abandon_seconds, settings.seek_seconds)
        self.longest_nap = min(settings.heartbeat_seconds, presence / 4)

    def begin(self, subject: Subject[State], client: str, connection: socket | None) -> Wait[State]:
        if self.stopping:
            raise Refusal(Code.UNAVAILABLE, "This server is stopping; try again", retry_after=1)
        if len(self.open) >= self.most and not self._make_room_for(client):
            detail = (
                "Too many clients are waiting on this server; try again, or ask without waiting"
            )
            raise Refusal(Code.UNAVAILABLE, detail, retry_after=2)
        return Wait(self, subject, client, connection)

    def _make_room_for(self, client: str) -> bool:
        """By ending one wait of the address that has the most, if that is more than its share."""
        heaviest = max(self.by_client.values(), key=len, default={})
        if len(heaviest) <= len(self.by_client.get(client, ())) + 1:
            return False
        oldest = next(iter(heaviest))
        del heaviest[oldest]
        oldest.dismiss()
        return True

    def read(self, client: str, action: Callable[[], Result]) -> Result:
        """By address first, so that one address's thousands do not stand before another's one."""
        self._looks.enter(client)
        try:
            with self._readers:
                return action()
        finally:
            self._looks.leave(client)

    def release_all(self) -> None:
        self.stopping = True
        for wait in tuple(self.open):
            wait.wake(None)


class Wait(Generic[State]):
    """Registered before its first read, so that no change can fall between the two.

    Its Call begins it and closes it.
    """

    __slots__ = (
        "_client",
        "_connection",
        "_gone",
        "_heard",
        "_news",
        "_seen",
        "_subject",
        "_waiters",
        "_watcher",
        "_woken",
    )

    def __init__(
        self, waiters: Waiters, subject: Subject[State], client: str, connection: socket | None
    ) -> None:
        self._waiters, self._subject = waiters, subject
        self._gone = False
        self._seen = -1  # the newest version that its owner has
        self._heard = -1.0  # the newest announced since the last look; infinite if unknown
        self._news = b""  # what came with that announcement
        self._watcher: Any = None
        self._client = client
        self._connection = connection if waiters.green else None  # until it is watched
        self._woken = event.Event() if waiters.green else threading.Event()
        waiters.open.add(self)
        waiters.by_client.setdefault(client, {})[self] = None
        waiters.on_count(len(waiters.open))
        for channel in subject.channels():
            waiters.listener.add(channel, self.wake)

    def wake(self, message: bytes | None) -> None:
        number, _, news = (message or b"").partition(b" ")
        if (version := int(number) if number else math.inf) > self._heard:
            self._heard, self._news = version, news
        if self._heard > self._seen:
            self._woken.set()

    def has_seen(self, version: int) -> None:
        """News of this version, or of an earlier one, is no reason to look again."""
        self._seen = version
        self._woken.clear()
        if self._heard > version:
            self._woken.set()

    def look(self) -> State:
        state = None
        if self._news and self._heard > self._seen >= 0:
            self._waiters.pace(self._client)  # with no read, nothing else would part thousands
            state = self._subject.told(self._news)
        state = state or self._waiters.read(self._client, self._read)
        self.has_seen(state.version)
        return state

    def _read(self) -> State:
        self._heard, self._news = -1, b""
        return self._subject.look()

    def nap(self, seconds: float) -> bool:
        """Until it is worth looking again. False once the client or the server is leaving."""
        seconds = min(seconds, self._waiters.longest_nap)
        if self._connection and self._goes_on():
            if self._woken.wait(min(seconds, UNWATCHED_SECONDS)) or seconds <= UNWATCHED_SECONDS:
                return self._goes_on()
            seconds -= UNWATCHED_SECONDS
            self._watcher = gevent.get_hub().loop.io(self._connection.fileno(), 1)
            self._watcher.start(self._client_stirred, self._connection)
            self._connection = None
        if self._goes_on():
            self._woken.wait(seconds)
        return self._goes_on()

    def _goes_on(self) -> bool:
        return not self._gone and not self._waiters.stopping

    def dismiss(self) -> None:
        """It ends as if its time were up."""
        self._gone = True
        self._woken.set()

    def until(self, done: Callable[[State], bool], seconds: float) -> State:
        """The first state that is `done`, or else the one in which the wait ends."""
        end = time.monotonic() + seconds
        goes_on = self._seen < 0 or self.nap(seconds)
        while True:
            state = self.look()
            if done(state) or not goes_on or (left := end - time.monotonic()) <= 0:
                return state
            del state  # thousands may be idle, so each holds as little as it can
            goes_on = self.nap(left)

    def close(self) -> None:
        self._waiters.open.discard(self)
        own = self._waiters.by_client.get(self._client, {})
        own.pop(self, None)
        if not own:
            self._waiters.by_client.pop(self._client, None)
        self._waiters.on_count(len(self._waiters.open))
        for channel in self._subject.channels():
            self._waiters.listener.remove(channel, self.wake)
        if self._watcher:
            self._watcher.close()
            self._watcher = None

    def _client_stirred(self, client: socket) -> None:
        self._watcher.stop()
        try:
            # Bytes are a pipelined request; none mean that the client has hung up. This runs in
            # gevent's hub, which must not wait, so it takes the plain socket under gevent's.
            self._gone |= not client._sock.recv(1, MSG_PEEK | MSG_DONTWAIT)  # type: ignore[attr-defined]
        except BlockingIOError:
            self._watcher.start(self._client_stirred, client)
        except OSError:
            self._gone = True
        if self._gone:
            self._woken.set()
