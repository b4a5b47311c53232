"""Choose, in this one place, between gevent and threads for everything that blocks or waits.

The service ships under gunicorn's gevent worker, and there `runtime` is a GeventRuntime. Any other
server has threads, and so do the tests that call the app in process. They get a ThreadRuntime,
which does less:

| feature                                       | gevent | threads                         |
|-----------------------------------------------|--------|---------------------------------|
| Requests take turns and addresses are paced.  | yes    | no, since threads are preempted |
| Reading a body has a time limit.              | yes    | no                              |
| A wait ends as soon as its client hangs up.   | yes    | no                              |

A test of any of these therefore needs a real gunicorn.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from socket import MSG_PEEK, socket
from time import monotonic
from typing import Any, Protocol, TypeAlias

import gevent
from gevent import event, lock, monkey

# A timer makes gevent's loop poll its sockets, which `sleep(0)` would not.
PAUSE_SECONDS = 0.001
POLL_SECONDS = 1e-6  # This timer is up before the loop could sleep, so the loop only polls.
ALONE_SECONDS = 1.0
TIME_LIMIT_TICKS = 10

_READABLE = 1  # This is the event mask for a socket that has data, or that has been closed.

Semaphore: TypeAlias = lock.Semaphore | threading.Semaphore
WakeEvent: TypeAlias = event.Event | threading.Event


class TimeLimitReached(BaseException):
    """Raised inside a block that outlasts its `time_limit`.

    It is no Exception, so that the code that it interrupts cannot swallow it.
    """


class HangupWatcher(Protocol):
    """A watch on a client's socket, for the moment when the client hangs up."""

    def close(self) -> None:
        """Stop watching the socket."""


class Runtime(ABC):
    """The operations that differ between gevent and threads."""

    @abstractmethod
    def new_semaphore(self, size: int) -> Semaphore:
        """Return a semaphore that `size` requests can hold at once."""

    @abstractmethod
    def new_event(self) -> WakeEvent:
        """Return an event on which a request can sleep until someone else sets it."""

    @abstractmethod
    def new_pacer(self, burst_seconds: float) -> Callable[[], None]:
        """Return a function that pauses its callers once they have run for `burst_seconds`."""

    @abstractmethod
    def yield_to_event_loop(self) -> None:
        """Let the other requests that are ready run before this one goes on."""

    @abstractmethod
    def time_limit(self, seconds: float) -> AbstractContextManager[object]:
        """Return a context manager that raises TimeLimitReached in its block after `seconds`."""

    @abstractmethod
    def watch_for_hangup(
        self, client: socket, callback: Callable[[], None]
    ) -> HangupWatcher | None:
        """Call `callback` when the client hangs up, until the returned watcher is closed."""


class GeventRuntime(Runtime):
    """The runtime that ships: each request is a greenlet, and all share one event loop."""

    def new_semaphore(self, size: int) -> Semaphore:
        """Return gevent's own semaphore, whose waiters need less memory than a patched one's."""
        return lock.Semaphore(size)

    def new_event(self) -> WakeEvent:
        """Return gevent's own event, on which a greenlet can sleep until it is set."""
        return event.Event()

    def new_pacer(self, burst_seconds: float) -> Callable[[], None]:
        """Return a function that pauses its callers once they have run for `burst_seconds`."""
        return Pacer(burst_seconds).pace

    def yield_to_event_loop(self) -> None:
        """Let the other requests that are ready run before this one goes on.

        This is a speed trick. A request calls it between its stages, so that several requests go
        through each stage while that stage's code is in the CPU's cache. On a busy worker it saves
        about a fifteenth of a move's CPU.
        """
        gevent.sleep(0)

    def time_limit(self, seconds: float) -> AbstractContextManager[object]:
        """Return a context manager that raises TimeLimitReached in its block after `seconds`."""
        return RunningTimeLimit(seconds)

    def watch_for_hangup(
        self, client: socket, callback: Callable[[], None]
    ) -> HangupWatcher | None:
        """Have the event loop call `callback` when the client hangs up, and return the watcher."""
        watcher = gevent.get_hub().loop.io(client.fileno(), _READABLE)
        watcher.start(_check_for_hangup, watcher, client, callback)
        return watcher


class ThreadRuntime(Runtime):
    """The fallback for a server without gevent: each request is a thread."""

    def new_semaphore(self, size: int) -> Semaphore:
        """Return a semaphore that `size` threads can hold at once."""
        return threading.Semaphore(size)

    def new_event(self) -> WakeEvent:
        """Return an event on which a thread can sleep until it is set."""
        return threading.Event()

    def new_pacer(self, burst_seconds: float) -> Callable[[], None]:
        """Return a function that does nothing, because threads are preempted anyway."""
        return lambda: None

    def yield_to_event_loop(self) -> None:
        """Do nothing, because threads have no event loop."""

    def time_limit(self, seconds: float) -> AbstractContextManager[object]:
        """Return a context manager that sets no limit, because a thread cannot be interrupted."""
        return nullcontext()

    def watch_for_hangup(
        self, client: socket, callback: Callable[[], None]
    ) -> HangupWatcher | None:
        """Watch nothing and return None, so that a wait runs on after its client has gone."""
        return None


class RunningTimeLimit:
    """Raises TimeLimitReached in a `with` block, once gevent's loop has run for so many seconds.

    The time is counted in ticks, and a stall of this process costs only one or two of them. A plain
    timeout would blame the client for the stall.
    """

    def __init__(self, seconds: float) -> None:
        interval = seconds / TIME_LIMIT_TICKS
        self._timer = gevent.get_hub().loop.timer(interval, interval)
        self._ticks = 0

    def __enter__(self) -> None:
        self._timer.start(self._tick, gevent.getcurrent(), update=True)

    def __exit__(self, *_: object) -> None:
        self._timer.close()

    def _tick(self, request: Any) -> None:
        """Count one tick, and interrupt the request's greenlet at the last."""
        self._ticks += 1
        if self._ticks == TIME_LIMIT_TICKS:
            request.throw(TimeLimitReached)


class Pacer:
    """A limit on how long its callers may run, together, in one iteration of gevent's loop.

    gevent runs a request until it waits for something, and a flood of requests may never have to.
    """

    # These tell whether one pacer has had the worker to itself lately.
    _last_used: "Pacer | None" = None
    _last_shared_at = 0.0

    def __init__(self, burst_seconds: float) -> None:
        self._burst_seconds = burst_seconds
        self._queue = lock.Semaphore(1)
        self._iteration = -1
        self._burst_started = 0.0

    def pace(self) -> None:
        """Return at once, or if the burst is used up, sleep until the loop has polled again.

        The sleep lets other requests take several steps, so it is left out if there are no others.
        """
        if Pacer._last_used is not self:
            Pacer._last_used, Pacer._last_shared_at = self, monotonic()
        if not self._queue.locked() and not self._is_burst_used_up():
            return
        with self._queue:
            while self._is_burst_used_up():
                is_alone = monotonic() - Pacer._last_shared_at > ALONE_SECONDS
                gevent.sleep(POLL_SECONDS if is_alone else PAUSE_SECONDS)

    def _is_burst_used_up(self) -> bool:
        """Return True if the callers have had their time in this iteration of the loop.

        The first call in each iteration starts a new burst.
        """
        iteration: int = gevent.get_hub().loop.iteration
        if iteration != self._iteration:
            self._iteration, self._burst_started = iteration, monotonic()
        return monotonic() - self._burst_started > self._burst_seconds


def _check_for_hangup(watcher: Any, client: socket, callback: Callable[[], None]) -> None:
    """Peek at a socket that has become readable, and call `callback` if its client has hung up.

    Any bytes there are a pipelined request, so the client has not left and the watch ends.
    """
    watcher.stop()
    timeout = client.gettimeout()
    client.settimeout(0)  # This runs in gevent's hub, which must never wait.
    try:
        has_hung_up = not client.recv_into(bytearray(1), 1, MSG_PEEK)
    except BlockingIOError:
        watcher.start(_check_for_hangup, watcher, client, callback)
        return
    except OSError:
        has_hung_up = True
    finally:
        client.settimeout(timeout)
    if has_hung_up:
        callback()


runtime: Runtime = GeventRuntime() if monkey.is_module_patched("threading") else ThreadRuntime()
