"""Keeps any one connection, or any one address's connections, from holding up a web worker."""

import select
import struct
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from socket import SHUT_RDWR, SO_LINGER, SOL_SOCKET
from typing import Any

import gevent
from gevent import monkey, socket

SEND_TIMEOUT_SECONDS = 10  # A client must read some of its answer within this time.
STOPPING_SEND_TIMEOUT_SECONDS = 0.5
MIN_BULK_BYTES = 4096


class ClientSocket(socket.socket):
    """A client's socket, which throttles its address's reads, and sends headers with their body."""

    __slots__ = ("_head", "_is_shared", "_pace")

    def __init__(self, accepted: socket.socket, pace: Callable[[], None], is_shared: bool) -> None:
        """Take over an accepted socket. Calling `pace` yields if its address has had its share."""
        super().__init__(accepted.family, accepted.type, accepted.proto, accepted.detach())
        self._pace = pace
        # A proxy's socket carries many clients, whom only the app can tell apart.
        self._is_shared = is_shared
        self._head = b""

    def recv(self, *arguments: Any) -> bytes:
        """Receive bytes, and then let other sockets run if this address has had its share.

        gunicorn parses for as long as there are bytes, on thousands of sockets at once. A proxy's
        socket is paced only after a bulk read.
        """
        data: bytes = super().recv(*arguments)
        if not self._is_shared or len(data) >= MIN_BULK_BYTES:
            self._pace()
        return data

    def sendall(self, data: Any, flags: int = 0) -> None:
        """Send all the data, but hold back an answer's headers to send them with its body.

        That saves a packet. The headers of a stream are sent at once.
        """
        if data.startswith(b"HTTP/1.") and b"\r\nContent-Length: " in data and not self._head:
            self._head = data
            return
        unsent, self._head = memoryview(self._head + data), b""
        if not unsent:
            return
        # Each send has its own timeout, so that a slow client can take a long answer. Reads have
        # none, because after a freeze of this process one would look like a body that is cut short.
        self.settimeout(SEND_TIMEOUT_SECONDS)
        try:
            while unsent:
                unsent = unsent[self.send(unsent, flags) :]
        finally:
            self.settimeout(None)


class OpenConnections:
    """A web worker's open client sockets, with a cap on how many one address may have."""

    def __init__(self, max_per_address: int) -> None:
        self._max_per_address = max_per_address
        self._open: set[Any] = set()
        self._counts: Counter[str | None] = Counter()

    def add(self, client: Any, owner: str | None) -> bool:
        """Track a new socket, or return False if its owner already has too many.

        The owner is the client's address. It is None for our own proxies, which have no cap.
        """
        if owner and self._counts[owner] >= self._max_per_address:
            return False
        self._counts[owner] += 1
        self._open.add(client)
        return True

    def remove(self, client: Any, owner: str | None) -> None:
        """Stop tracking a socket, and take it off its owner's count."""
        self._open.discard(client)
        self._counts[owner] -= 1
        if not self._counts[owner]:
            del self._counts[owner]

    def abort_stalled_connections(self) -> None:
        """Keep resetting the connections whose clients do not read, until none is open.

        This runs while the worker stops, because such clients would hold it up.
        """
        full_before: set[Any] = set()
        while self._open:
            full = self._sockets_with_full_buffers()
            for client in full & full_before:
                abort_connection(client)
            full_before = full
            gevent.sleep(STOPPING_SEND_TIMEOUT_SECONDS)

    def _sockets_with_full_buffers(self) -> set[Any]:
        """Return the open sockets whose send buffers are full."""
        by_descriptor = {client.fileno(): client for client in self._open if client.fileno() >= 0}
        poller = monkey.get_original("select", "poll")()
        for descriptor in by_descriptor:
            poller.register(descriptor, select.POLLOUT)
        ready = {descriptor for descriptor, _ in poller.poll(0)}
        return {client for descriptor, client in by_descriptor.items() if descriptor not in ready}


def abort_connection(client: Any) -> None:
    """Abort a client's connection at once, and discard whatever it has not read."""
    with suppress(OSError):
        # With no lingering, the kernel does not keep the unread answer either.
        client.setsockopt(SOL_SOCKET, SO_LINGER, struct.pack("ii", 1, 0))
        client.shutdown(SHUT_RDWR)
