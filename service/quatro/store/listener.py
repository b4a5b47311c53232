"""One pub/sub connection for a whole process, however many wait in it."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

from redis.exceptions import RedisError, TimeoutError

from quatro.store.connection import Connection

Wake: TypeAlias = Callable[[bytes | None], None]
"""Gets a message, or None when messages may have been missed. It must not block."""

PING_SECONDS = 3.0

log = logging.getLogger(__name__)


class Listener:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # A channel outlives its last watcher by a few seconds: the next move wants it again.
        self._watchers: dict[bytes, set[Wake]] = {}
        self._unused: set[bytes] = set()
        self._subscriber: Any = None
        self._lock = threading.Lock()
        self._started = self._closed = False

    def add(self, channel: str, wake: Wake) -> None:
        name = channel.encode()
        with self._lock:
            self._unused.discard(name)
            is_new = name not in self._watchers
            self._watchers.setdefault(name, set()).add(wake)
            if is_new:
                self._send("SUBSCRIBE", name)
            if not self._started:
                self._started = True
                threading.Thread(target=self._listen_forever, daemon=True).start()

    def remove(self, channel: str, wake: Wake) -> None:
        self._watchers.get(channel.encode(), set()).discard(wake)

    def close(self) -> None:
        """For good. Its thread ends within a moment."""
        self._closed = True

    def _send(self, *command: str | bytes) -> None:
        if subscriber := self._subscriber:
            try:
                subscriber.send_command(*command, check_health=False)
            except (RedisError, OSError):
                self._subscriber = None  # the reader notices, and starts again

    def _wake(self, channel: bytes, message: bytes | None) -> None:
        for wake in tuple(self._watchers.get(channel, ())):
            wake(message)

    def _listen_forever(self) -> None:
        while not self._closed:
            subscriber: Any = None
            try:
                subscriber = self._connection.open()
                generation = self._connection.generation
                subscriber.connect()
                self._listen(subscriber, generation)
            except Exception as error:
                log.debug("Lost Redis's wake-ups", extra={"facts": {"cause": type(error).__name__}})
            was_listening, self._subscriber = self._subscriber, None
            with suppress(Exception):
                subscriber.disconnect()
            if was_listening:
                for channel in tuple(self._watchers):
                    self._wake(channel, None)
            time.sleep(0.2)

    def _listen(self, subscriber: Any, generation: int) -> None:
        with self._lock:
            self._subscriber = subscriber
            if self._watchers:
                self._send("SUBSCRIBE", *self._watchers)
        heard = pinged = time.monotonic()
        while self._subscriber and time.monotonic() - heard < 2 * PING_SECONDS + 1:
            if self._closed or generation != self._connection.generation:
                return
            # Asking first whether there is anything to read would cost more than the reading.
            with suppress(TimeoutError):
                reply = subscriber.read_response(timeout=0.25, disconnect_on_error=False)
                heard = time.monotonic()
                match reply:
                    case [b"message", channel, message]:
                        self._wake(channel, message)
                    case [b"subscribe", channel, _]:
                        self._wake(channel, None)
            if time.monotonic() - pinged > PING_SECONDS:
                pinged = time.monotonic()
                self._tidy_and_ping()

    def _tidy_and_ping(self) -> None:
        with self._lock:
            for channel in self._unused:
                del self._watchers[channel]
            if self._unused:
                self._send("UNSUBSCRIBE", *self._unused)
            self._unused = {name for name, watchers in self._watchers.items() if not watchers}
            self._send("PING")
