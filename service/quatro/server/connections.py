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

PACKET_BYTES = 64 * 1024
SEND_SECONDS = 10  # for each packet
STOPPING_SEND_SECONDS = 0.5
BULK_BYTES = 4096


class _Client(socket.socket):
    __slots__ = ()

    pace: Callable[[str], None]

    def recv(self, *arguments: Any) -> bytes:
        """gunicorn reads for as long as there are bytes, even of a body that it throws away."""
        data: bytes = super().recv(*arguments)
        if len(data) >= BULK_BYTES:
            _Client.pace(address_of(self.getpeername()))
        return data

    def sendall(self, data: Any, flags: int = 0) -> None:
        """The timeout is for each packet, so that a slow client can take a long answer."""
        for start in range(0, len(data), PACKET_BYTES):
            super().sendall(data[start : start + PACKET_BYTES], flags)


def address_of(peer: object) -> str:
    return peer[0] if isinstance(peer, tuple) else ""  # a unix socket has none


class Connections:
    def __init__(self, most_of_one: int, pace: Callable[[str], None]) -> None:
        """`pace` throttles an address."""
        self._most_of_one = most_of_one
        self._open: set[Any] = set()
        self._counts: Counter[str | None] = Counter()
        _Client.pace = pace

    def add(self, client: Any, owner: str | None) -> bool:
        """False if its owner has too many. Our own proxies are no owner."""
        if owner and self._counts[owner] >= self._most_of_one:
            return False
        client.__class__ = _Client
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
