"""Keeps any one connection, or any one address's connections, from holding a worker."""

import select
import struct
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from socket import SHUT_RDWR, SO_LINGER, SOL_SOCKET
from typing import Any

import gevent
from gevent import monkey, socket

SEND_SECONDS = 10  # in which a client must read some of its answer
STOPPING_SEND_SECONDS = 0.5
BULK_BYTES = 4096


class Client(socket.socket):
    """A client's socket. `pace` throttles its address."""

    __slots__ = ("_head", "_is_shared", "_pace")

    def __init__(self, accepted: socket.socket, pace: Callable[[], None], is_shared: bool) -> None:
        super().__init__(accepted.family, accepted.type, accepted.proto, accepted.detach())
        self._pace = pace
        self._is_shared = is_shared  # a proxy's, so the app must tell its clients apart
        self._head = b""

    def recv(self, *arguments: Any) -> bytes:
        """gunicorn parses for as long as there are bytes, on thousands of sockets at once."""
        data: bytes = super().recv(*arguments)
        if not self._is_shared or len(data) >= BULK_BYTES:
            self._pace()
        return data

    def sendall(self, data: Any, flags: int = 0) -> None:
        """The head of an answer that is no stream waits for the next call, to save a packet."""
        if data.startswith(b"HTTP/1.") and b"\r\nContent-Length: " in data and not self._head:
            self._head = data
            return
        unsent, self._head = memoryview(self._head + data), b""
        while unsent:  # each with its own timeout, so that a slow client can take a long answer
            unsent = unsent[self.send(unsent, flags) :]


class Connections:
    def __init__(self, most_of_one: int) -> None:
        self._most_of_one = most_of_one
        self._open: set[Any] = set()
        self._counts: Counter[str | None] = Counter()

    def add(self, client: Any, owner: str | None) -> bool:
        """False if its owner has too many. Our own proxies are no owner."""
        if owner and self._counts[owner] >= self._most_of_one:
            return False
        self._counts[owner] += 1
        self._open.add(client)
        return True

    def remove(self, client: Any, owner: str | None) -> None:
        self._open.discard(client)
        self._counts[owner] -= 1
        if not self._counts[owner]:
            del self._counts[owner]

    def cut_those_not_reading(self) -> None:
        """For as long as the worker is stopping, which they would hold up."""
        full_before: set[Any] = set()
        while self._open:
            full = self._with_full_buffers()
            for client in full & full_before:
                cut(client)
            full_before = full
            gevent.sleep(STOPPING_SEND_SECONDS)

    def _with_full_buffers(self) -> set[Any]:
        by_number = {client.fileno(): client for client in self._open if client.fileno() >= 0}
        poller = monkey.get_original("select", "poll")()
        for number in by_number:
            poller.register(number, select.POLLOUT)
        ready = {number for number, _ in poller.poll(0)}
        return {client for number, client in by_number.items() if number not in ready}


def cut(client: Any) -> None:
    with suppress(OSError):
        # With no lingering, the kernel does not keep the unread answer either.
        client.setsockopt(SOL_SOCKET, SO_LINGER, struct.pack("ii", 1, 0))
        client.shutdown(SHUT_RDWR)
