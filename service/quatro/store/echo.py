"""Finds out when this process has heard everything that Redis has published so far."""

import secrets
import threading
from itertools import count

from quatro.store import keys
from quatro.store.connection import Connection, Script, ScriptCall
from quatro.store.durability import without_replicas
from quatro.store.failures import StorageUnavailable
from quatro.store.listener import Listener

MAX_ECHO_SECONDS = 0.25

_ECHO = Script("echo")


class Echo:
    """Sends this process a message through each Redis node, and waits for all of them to arrive.

    A node's messages arrive in order, so all that it had published before has then arrived too.
    """

    def __init__(self, connection: Connection, listener: Listener) -> None:
        self._connection = connection
        self._listener = listener
        self._channel = keys.ECHO_CHANNEL_PREFIX + secrets.token_hex(8)
        self._numbers = count()
        self._awaited: dict[bytes | None, threading.Event] = {}

    def subscribe(self) -> None:
        """Start to listen for the echoes. Call this some time before the first `catch_up`."""
        self._listener.add(self._channel, self._on_message)

    def catch_up(self) -> bool:
        """Return True once every earlier message has been heard, or False if that is in doubt."""
        echoes: dict[bytes | None, threading.Event] = {}
        try:
            calls = []
            for key in self._connection.key_on_each_node():
                message = b"%d" % next(self._numbers)
                echoes[message] = self._awaited[message] = threading.Event()
                calls.append(ScriptCall([key], [self._channel, message]))
            with without_replicas():
                self._connection.run_many(_ECHO, calls)
            return all(echo.wait(MAX_ECHO_SECONDS) for echo in echoes.values())
        except StorageUnavailable as error:
            if self._connection.is_total_outage(error):
                raise
            return False
        finally:
            for sent in echoes:
                del self._awaited[sent]

    def _on_message(self, message: bytes | None) -> None:
        """Wake whoever waits for this echo."""
        if echo := self._awaited.get(message):
            echo.set()
