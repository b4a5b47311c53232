"""Shares one pub/sub connection among all the waiters in a process."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

from redis.exceptions import RedisError, TimeoutError

from quatro.store.connection import Connection

Wake: TypeAlias = Callable[[bytes | None], None]
"""A callback that gets a message, or None when messages may have been missed. It must not block."""

PING_INTERVAL_SECONDS = 3.0

log = logging.getLogger(__name__)


class Listener:
    """Subscribes to Redis channels in a background thread, and passes messages to callbacks."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # A subscription outlives its last watcher by a few seconds, since the next move needs it
        # again.
        self._watchers: dict[bytes, set[Wake]] = {}
        self._unused: set[bytes] = set()
        self._subscriber: Any = None
        self._lock = threading.Lock()
        self._started = self._closed = False

    def add(self, channel: str, wake: Wake) -> None:
        """Call `wake` with each message on a channel, subscribing to the channel if need be."""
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
        """Stop calling `wake` for a channel. The subscription itself ends a few seconds later."""
        self._watchers.get(channel.encode(), set()).discard(wake)

    def close(self) -> None:
        """Stop listening for good. The background thread ends within a moment."""
        self._closed = True

    def _send(self, *command: str | bytes) -> None:
        """Send a command on the pub/sub connection, if there is one, without reading a reply."""
        if subscriber := self._subscriber:
            try:
                subscriber.send_command(*command, check_health=False)
            except (RedisError, OSError):
                self._subscriber = None  # The listening thread notices, and reconnects.

    def _wake_watchers(self, channel: bytes, message: bytes | None) -> None:
        """Pass a message to every callback that watches this channel."""
        for wake in tuple(self._watchers.get(channel, ())):
            wake(message)

    def _listen_forever(self) -> None:
        """Listen until closed, and reconnect after any failure.

        Every watcher is woken after a disconnection, because messages may have been missed.
        """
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
                    self._wake_watchers(channel, None)
            time.sleep(0.2)

    def _listen(self, subscriber: Any, generation: int) -> None:
        """Subscribe on this connection, and deliver messages until it fails or must be dropped.

        It is dropped when Redis is silent, when the master changes, or when the listener closes.
        """
        with self._lock:
            self._subscriber = subscriber
            if self._watchers:
                self._send("SUBSCRIBE", *self._watchers)
        heard_at = pinged_at = time.monotonic()
        while self._subscriber and time.monotonic() - heard_at < 2 * PING_INTERVAL_SECONDS + 1:
            if self._closed or generation != self._connection.generation:
                return
            # Asking first whether there is anything to read would cost more than the reading.
            with suppress(TimeoutError):
                reply = subscriber.read_response(timeout=0.25, disconnect_on_error=False)
                heard_at = time.monotonic()
                match reply:
                    case [b"message", channel, message]:
                        self._wake_watchers(channel, message)
                    case [b"subscribe", channel, _]:
                        self._wake_watchers(channel, None)
            if time.monotonic() - pinged_at > PING_INTERVAL_SECONDS:
                pinged_at = time.monotonic()
                self._prune_and_ping()

    def _prune_and_ping(self) -> None:
        """Unsubscribe from channels that have had no watcher since the last ping, and ping."""
        with self._lock:
            for channel in self._unused:
                del self._watchers[channel]
            if self._unused:
                self._send("UNSUBSCRIBE", *self._unused)
            self._unused = {name for name, watchers in self._watchers.items() if not watchers}
            self._send("PING")
