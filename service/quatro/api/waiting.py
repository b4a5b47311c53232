"""Holding a request until its subject changes, its client leaves, or the server stops."""

from __future__ import annotations

import math
import resource
import threading
import time
from collections.abc import Callable, Sequence
from socket import MSG_PEEK, socket
from typing import Any, Generic, Protocol, Self, TypeVar

import gevent
from gevent import event
from prometheus_client import Gauge

from quatro.api.throttle import UNDER_GEVENT, AddressShare, semaphore
from quatro.settings import Settings
from quatro.store.listener import Listener

# A bot's reply mostly comes sooner than this, and then its wait is neither watched nor measured.
BRIEF_SECONDS = 0.2


class Versioned(Protocol):
    @property
    def version(self) -> int: ...


Result = TypeVar("Result")
State = TypeVar("State", bound=Versioned, covariant=True)


class Subject(Protocol[State]):
    """Anything whose changes are numbered and announced."""

    def channels(self) -> Sequence[str]:
        """A message there is a new version's number and perhaps news, or empty for: look again."""

    def state_from_news(self, news: bytes) -> State | None:
        """What it is after that news, if that can be known with no read."""

    def fetch_state(self) -> State:
        """Read it as it is now, or raise a Refusal if the waiter may no longer see it."""


class Waiters:
    def __init__(self, settings: Settings, listener: Listener, gauge: Gauge) -> None:
        self._listener = listener
        self.gauge = gauge
        self._by_client: dict[str, dict[Wait[Versioned], None]] = {}  # each oldest first
        self._lock = threading.Lock()
        self.count = 0
        self.stopping = False
        # Running out of files would hang every route, so leave some for those that do not wait.
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        spare = settings.max_waiters if files < 0 else max(files - 1000, files // 2)
        self.most = min(settings.max_waiters, spare)
        # Thousands can wake at once. They queue here, and leave the connections free for moves.
        self.reading = semaphore(max(1, settings.redis_connections // 4))
        # A wait looks at its subject this often, which also shows that its owner is still there.
        presence = min(settings.abandon_seconds, settings.seek_seconds)
        self.longest_nap = min(settings.heartbeat_seconds, presence / 4)

    def make_room_for(self, client: str) -> bool:
        """If need be by ending a wait of the address that has the most, when that is unfair."""
        if self.count < self.most:
            return True
        heaviest = max(self._by_client.values(), key=len, default={})
        if len(heaviest) <= len(self._by_client.get(client, ())) + 1:
            return False
        oldest = next(iter(heaviest))
        oldest.dismiss()
        self.remove(oldest)
        return True

    def add(self, wait: Wait[Versioned]) -> None:
        with self._lock:
            self._by_client.setdefault(wait.client, {})[wait] = None
            self.count += 1
        for channel in wait.subject.channels():
            self._listener.add(channel, wait.wake)

    def remove(self, wait: Wait[Versioned]) -> None:
        with self._lock:
            if wait in (own := self._by_client.get(wait.client, {})):
                del own[wait]
                self.count -= 1
                if not own:
                    del self._by_client[wait.client]
        for channel in wait.subject.channels():
            self._listener.remove(channel, wait.wake)

    def release_all(self) -> None:
        self.stopping = True
        for wait in [wait for own in self._by_client.values() for wait in own]:
            wait.wake(None)


class Wait(Generic[State]):
    """Enter it before the first read, so that no change can fall between the two."""

    def __init__(
        self,
        waiters: Waiters,
        subject: Subject[State],
        client: str,
        share: AddressShare,
        connection: socket | None,
    ) -> None:
        self.subject, self.client = subject, client
        self._waiters, self._share = waiters, share
        self._gone = False
        self._seen = -1  # the newest version that its owner has
        self._heard = -1.0  # the newest announced since the last look; infinite if unknown
        self._news = b""  # what came with that announcement
        self._has_lasted = False
        self._watcher: Any = None
        self._connection = connection if UNDER_GEVENT else None
        self._woken = event.Event() if UNDER_GEVENT else threading.Event()

    def __enter__(self) -> Self:
        self._waiters.add(self)
        return self

    def __exit__(self, *_: object) -> None:
        self._waiters.remove(self)
        if self._has_lasted:
            self._waiters.gauge.dec()
        if self._watcher:
            self._watcher.close()

    def wake(self, message: bytes | None) -> None:
        number, _, news = (message or b"").partition(b" ")
        if (version := int(number) if number else math.inf) > self._heard:
            self._heard, self._news = version, news
        if self._heard > self._seen:
            self._woken.set()

    def mark_seen(self, version: int) -> None:
        """News of this version, or of an earlier one, is no reason to look again."""
        self._seen = version
        self._woken.clear()
        if self._heard > version:
            self._woken.set()

    def look(self) -> State:
        has_news = self._news and self._heard > self._seen >= 0
        state = (self.subject.state_from_news(self._news) if has_news else None) or self.read(
            self._look
        )
        self.mark_seen(state.version)
        return state

    def _look(self) -> State:
        self._heard, self._news = -1, b""
        return self.subject.fetch_state()

    def read(self, action: Callable[[], Result]) -> Result:
        """By address first, so that one address's thousands do not stand before another's one."""
        with self._share.connection_for_waiter(), self._waiters.reading:
            return action()

    def nap(self, seconds: float) -> bool:
        """Until it is worth looking again. False once the client or the server is leaving."""
        self._sleep(min(seconds, self._waiters.longest_nap))
        self._share.pace()  # thousands can wake at once
        return self._goes_on()

    def _sleep(self, seconds: float) -> None:
        if not self._has_lasted and self._goes_on():
            if self._woken.wait(min(seconds, BRIEF_SECONDS)) or seconds <= BRIEF_SECONDS:
                return
            seconds -= BRIEF_SECONDS
            self._settle_in()
        if self._goes_on():
            self._woken.wait(seconds)

    def _settle_in(self) -> None:
        self._has_lasted = True
        self._waiters.gauge.inc()
        if self._connection:
            self._watcher = gevent.get_hub().loop.io(self._connection.fileno(), 1)
            self._watcher.start(self._client_stirred, self._connection)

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

    def _client_stirred(self, client: socket) -> None:
        self._watcher.stop()
        timeout = client.gettimeout()
        client.settimeout(0)  # This runs in gevent's hub, which must never wait.
        try:
            # A byte belongs to a pipelined request. No byte means that the client has hung up.
            self._gone |= not client.recv_into(bytearray(1), 1, MSG_PEEK)
        except BlockingIOError:
            self._watcher.start(self._client_stirred, client)
        except OSError:
            self._gone = True
        finally:
            client.settimeout(timeout)
        if self._gone:
            self._woken.set()
