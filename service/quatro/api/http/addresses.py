"""The address that a request counts against, and what our own proxies say about it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import TypeAlias
from wsgiref.types import WSGIEnvironment

from quatro.players.credentials import digest
from quatro.settings import Settings

Networks: TypeAlias = Sequence[IPv4Network | IPv6Network]

MOST_HOPS_TEXT = 500

# Some gateways add the client's port, or brackets.
_WITH_PORT = re.compile(r"\[([^\]]+)\](?::[0-9]+)?|([0-9.]+):[0-9]+")


def client_of(environ: WSGIEnvironment, settings: Settings) -> str:
    """A hash of the nearest address that is not one of our own proxies."""
    proxies = settings.trusted_proxies
    hops = environ.get("HTTP_X_FORWARDED_FOR", "")[-MOST_HOPS_TEXT:] if proxies else ""
    return _client(environ.get("REMOTE_ADDR", ""), hops, proxies)


def is_trusted(peer: str, proxies: Networks) -> bool:
    address = _peer(peer)
    return any(address in network for network in proxies)


@lru_cache(maxsize=4096)
def _client(peer: str, forwarded_for: str, proxies: Networks) -> str:
    address, hops = _peer(peer), forwarded_for.split(",")
    while hops and any(address in network for network in proxies):
        if (forwarded := _parse(hops.pop())) is None:
            break
        address = forwarded
    # One household has a whole /64.
    owner = ip_network((address.packed, 64), strict=False) if address.version == 6 else address
    return digest("client", str(owner), size=9)


def _peer(text: str) -> IPv4Address | IPv6Address:
    return _parse(text) or ip_address("127.0.0.1")  # a unix socket has no address


def _parse(text: str) -> IPv4Address | IPv6Address | None:
    text = text.strip(' \t"')
    if found := _WITH_PORT.fullmatch(text):
        text = found[1] or found[2]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
