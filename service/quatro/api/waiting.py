"""Hold a request until its subject changes, its client leaves, or the server stops."""

from __future__ import annotations

import math
import resource
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from socket import socket
from typing import Generic, Protocol, Self, TypeVar

from prometheus_client import Gauge

from quatro.api.concurrency import HangupWatcher, runtime
from quatro.api.throttle import AddressShare
from quatro.settings import Settings
from quatro.store.listener import Listener

# A bot's reply mostly comes sooner than this. Only a wait that lasts longer is counted in the
# metrics and has its socket watched, which spares a bot's moves the cost of both.
BRIEF_WAIT_SECONDS = 0.2

_NO_VERSION = -1


class Versioned(Protocol):
    """A state with a version number, which rises with each change."""

    @property
    def version(self) -> int: ...


Result = TypeVar("Result")
State = TypeVar("State", bound=Versioned, covariant=True)


class Subject(Protocol[State]):
    """Anything that a request can wait on, because its changes are numbered and announced."""

    def channels(self) -> Sequence[str]:
        """Return the Redis channels on which the subject's changes are announced.

        A message is the new version's number, perhaps followed by a space and news of the change.
        An empty message tells the waiters to fetch the state again.
        """

    def state_from_news(self, news: bytes) -> State | None:
        """Return the state that an announcement describes, or None if it must be fetched."""

    def fetch_state(self) -> State:
        """Read the current state, or raise a Refusal if the waiter may no longer see it."""


class Waiters:
    """All the open waits of one worker, with the limits that they share."""

    def __init__(self, settings: Settings, listener: Listener, gauge: Gauge) -> None:
        """Work out the worker's limits on waits, from the settings and the limit on open files."""
        self._listener = listener
        self.gauge = gauge
        # Each inner dict serves as an ordered set of one address's waits, oldest first.
        self._by_client: dict[str, dict[Wait[Versioned], None]] = {}
        self._weights = Counter[str]()  # This has the sum of each address's waits' weights.
        self._lock = threading.Lock()
        self.count = 0
        self.stopping = False
        # Running out of files would hang every route, so leave some for requests that do not wait.
        max_files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        room = settings.max_waiters if max_files < 0 else max(max_files - 1000, max_files // 2)
        self.max_count = min(settings.max_waiters, room)
        # Thousands can wake at once. They queue here, and leave the connections free for moves.
        self.read_slots = runtime.new_semaphore(max(1, settings.redis_connections // 4))
        # A wait fetches its subject at least this often, which shows that its client is present.
        presence_seconds = min(settings.abandon_seconds, settings.seek_seconds)
        self.max_sleep_seconds = min(settings.heartbeat_seconds, presence_seconds / 4)

    def make_room_for(self, client: str, weight: int) -> bool:
        """Return True if there is room for another wait of this address, making room if it is fair.

        When the waits are full, the address that has the most loses its oldest, provided that it
        has more than this address would have with the new one.
        """
        while self.count + weight > self.max_count:
            most = self._weights.most_common(1)
            if not most or most[0][1] <= self._weights[client] + weight:
                return False
            oldest = next(iter(self._by_client[most[0][0]]))
            oldest.dismiss()
            self.remove(oldest)
        return True

    def add(self, wait: Wait[Versioned]) -> None:
        """Count a wait as open, and subscribe it to its subject's channels."""
        with self._lock:
            self._by_client.setdefault(wait.client, {})[wait] = None
            self._weights[wait.client] += wait.weight
            self.count += wait.weight
        for channel in wait.subject.channels():
            self._listener.add(channel, wait.wake)

    def remove(self, wait: Wait[Versioned]) -> None:
        """Stop counting a wait, and unsubscribe it. To remove it twice does no harm."""
        with self._lock:
            client_waits = self._by_client.get(wait.client, {})
            if wait in client_waits:
                del client_waits[wait]
                self._weights[wait.client] -= wait.weight
                self.count -= wait.weight
                if not client_waits:
                    del self._by_client[wait.client], self._weights[wait.client]
        for channel in wait.subject.channels():
            self._listener.remove(channel, wait.wake)

    def release_all(self) -> None:
        """Mark the worker as stopping, and wake every wait so that its request can finish."""
        self.stopping = True
        for wait in [wait for waits in self._by_client.values() for wait in waits]:
            wait.wake(None)


class Wait(Generic[State]):
    """One request's subscription to a subject's changes, used as a context manager.

    Enter it before the first read of the subject, so that no change can fall between the two.
    """

    def __init__(
        self,
        waiters: Waiters,
        subject: Subject[State],
        client: str,
        share: AddressShare,
        connection: socket | None,
        weight: int = 1,
    ) -> None:
        """Prepare a wait. `connection` is the client's socket, if the server exposes it."""
        self.subject, self.client, self.weight = subject, client, weight
        self._waiters, self._share = waiters, share
        self._is_dismissed = False
        self._seen_version = _NO_VERSION  # This is the newest version that the request has.
        # This is the newest version announced since the last fetch. It is infinite after a message
        # that named no version.
        self._announced_version: float = _NO_VERSION
        self._news = b""  # This came with that announcement.
        self._is_long = False
        self._hangup_watcher: HangupWatcher | None = None
        self._connection = connection
        self._woken = runtime.new_event()

    def __enter__(self) -> Self:
        """Subscribe to the subject's changes."""
        self._waiters.add(self)
        return self

    def __exit__(self, *_: object) -> None:
        """Unsubscribe, and stop counting the wait and watching its socket."""
        self._waiters.remove(self)
        if self._is_long:
            self._waiters.gauge.dec()
        if self._hangup_watcher:
            self._hangup_watcher.close()

    def wake(self, message: bytes | None) -> None:
        """Take a message from the subject's channel, and wake the request if it has not seen that.

        An empty message, or None, always wakes the request.
        """
        number, _, news = (message or b"").partition(b" ")
        version = int(number) if number else math.inf
        if version > self._announced_version:
            self._announced_version, self._news = version, news
        if self._announced_version > self._seen_version:
            self._woken.set()

    def mark_seen(self, version: int) -> None:
        """Record that the request has this version, so that only a later one will wake it."""
        self._seen_version = version
        self._woken.clear()
        if self._announced_version > version:
            self._woken.set()

    def latest_state(self) -> State:
        """Return the subject's newest state, and mark it as seen.

        The state comes from the last announcement if that is enough, and otherwise from Redis. The
        request's first state always comes from Redis.
        """
        state = None
        if self._news and _NO_VERSION < self._seen_version < self._announced_version:
            state = self.subject.state_from_news(self._news)
        state = state or self.run_read(self._fetch_state)
        self.mark_seen(state.version)
        return state

    def _fetch_state(self) -> State:
        """Forget the announcements so far, and read the subject's state from Redis."""
        self._announced_version, self._news = _NO_VERSION, b""
        return self.subject.fetch_state()

    def run_read(self, read: Callable[[], Result]) -> Result:
        """Call a function that reads from Redis, once a connection for waiters is free.

        The request queues with its own address first, and only then with all waiters, so that one
        address's thousands of waits do not stand before another's single one.
        """
        with self._share.connection_for_waiter(), self._waiters.read_slots:
            return read()

    def sleep(self, seconds: float) -> bool:
        """Sleep until the subject changes or should be fetched again, for at most `seconds`.

        Returns False if the wait must end, because it was dismissed or the server is stopping.
        """
        self._sleep_until_woken(min(seconds, self._waiters.max_sleep_seconds))
        self._share.pace()  # Thousands of waits can wake at once.
        return self._may_continue()

    def _sleep_until_woken(self, seconds: float) -> None:
        """Block until woken or for `seconds`, and mark the wait as long if it is not brief."""
        if not self._is_long and self._may_continue():
            was_woken = self._woken.wait(min(seconds, BRIEF_WAIT_SECONDS))
            if was_woken or seconds <= BRIEF_WAIT_SECONDS:
                return
            seconds -= BRIEF_WAIT_SECONDS
            self._mark_long()
        if self._may_continue():
            self._woken.wait(seconds)

    def _mark_long(self) -> None:
        """Count the wait in the metrics, and start watching for its client to hang up."""
        self._is_long = True
        self._waiters.gauge.inc()
        if self._connection:
            self._hangup_watcher = runtime.watch_for_hangup(self._connection, self.dismiss)

    def _may_continue(self) -> bool:
        """Return True unless the wait has been dismissed or the server is stopping."""
        return not self._is_dismissed and not self._waiters.stopping

    def dismiss(self) -> None:
        """End the wait early, as if its time were up."""
        self._is_dismissed = True
        self._woken.set()

    def until(self, done: Callable[[State], bool], seconds: float) -> State:
        """Wait up to `seconds` for a state that satisfies `done`, and return that state.

        If the time runs out or the wait is ended first, the latest state is returned instead.
        """
        deadline = time.monotonic() + seconds
        may_continue = True
        if self._seen_version != _NO_VERSION:
            # The request already has a state, so there is nothing to read until that changes.
            may_continue = self.sleep(seconds)
        while True:
            state = self.latest_state()
            seconds_left = deadline - time.monotonic()
            if done(state) or not may_continue or seconds_left <= 0:
                return state
            del state  # Thousands of waits may be idle, so each holds as little as it can.
            may_continue = self.sleep(seconds_left)
