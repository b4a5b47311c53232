"""Asks a port what it speaks, without a token.

A port that speaks something else often just hangs up, as does a service that is starting.
"""

import socket
import ssl
from enum import Enum, auto

import httpx2

from quatro_sdk._address import path_of, port_of

LONGEST_SECONDS = 2.0
_TLS_ALERT = b"\x15\x03"


class Speaks(Enum):
    HTTP = auto()
    TLS = auto()
    OTHER = auto()


def probe(url: httpx2.URL, timeout: float) -> Speaks | None:
    """None if the port does not make it clear."""
    address = (url.raw_host.decode(), port_of(url))
    timeout = min(timeout or LONGEST_SECONDS, LONGEST_SECONDS)
    reply = _plain_reply(address, f"{path_of(url)}/healthz", timeout)
    if reply.startswith(b"HTTP/"):
        # A TLS port may refuse or redirect in plain HTTP, but it serves nothing that way.
        return Speaks.HTTP if reply[9:12] in (b"200", b"404") else None
    if reply.startswith(_TLS_ALERT) or _shakes_hands(address, timeout):
        return Speaks.TLS
    return None if b"HTTP/".startswith(reply) else Speaks.OTHER


def _plain_reply(address: tuple[str, int], path: str, timeout: float) -> bytes:
    try:
        with socket.create_connection(address, timeout) as connection:
            connection.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
            return connection.recv(64)
    except OSError:
        return b""


def _shakes_hands(address: tuple[str, int], timeout: float) -> bool:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # it trusts nobody, and sends nothing
    try:
        with (
            socket.create_connection(address, timeout) as connection,
            context.wrap_socket(connection, server_hostname=address[0]),
        ):
            return True
    except OSError as error:
        return isinstance(error, ssl.SSLCertVerificationError)
