"""This module decides which addresses a webhook may point at.

By default, no delivery may go to the service's own network.
"""

import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import TypeAlias

import httpx2

Networks: TypeAlias = Sequence[IPv4Network | IPv6Network]

ONLY_PUBLIC_MESSAGE = (
    "A webhook must be https at a public address, unless its network is in QUATRO_WEBHOOK_NETWORKS"
)

# The rest of IPv6 has several ways to wrap an IPv4 address.
_IPV6_INTERNET = ip_network("2000::/3")
# Python counts these as global, but they are protocol assignments, tunnels into IPv4, and Azure's
# host agent.
_NOT_PUBLIC = [
    *map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16", "2001::/23", "2002::/16"))
]


def is_allowed(scheme: str, address: str, networks: Networks) -> bool:
    """Return True if a delivery may go to this IP address.

    The address must be in one of the operator's `networks`, or else be public and reached by https.
    """
    parsed = ip_address(address)
    parsed = getattr(parsed, "ipv4_mapped", None) or parsed
    return any(parsed in network for network in networks) or (
        scheme == "https" and _is_public(parsed)
    )


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    """Return True if this is an ordinary unicast address on the public internet."""
    if address.version == 6 and address not in _IPV6_INTERNET:
        return False
    is_special = address.is_multicast or any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not is_special


def find_url_fault(text: str, networks: Networks) -> str | None:
    """Return a message that says why a URL cannot be a webhook, or None if it seems fine.

    This makes no DNS lookup, so a delivery may still be refused later. The message never quotes the
    URL.
    """
    try:
        url = httpx2.URL(text)
        host = url.raw_host.decode()
    except (httpx2.InvalidURL, ValueError):
        return "This is no URL"
    if url.scheme not in ("http", "https") or not host or not 0 < (url.port or 1) < 2**16:
        return "Give a whole URL, such as https://bot.example.org/quatro"
    if url.userinfo:
        return "Leave the user and password out; sign with a `secret`, or put a key in the path"
    if address := _literal_address(host):
        return None if is_allowed(url.scheme, address, networks) else ONLY_PUBLIC_MESSAGE
    return None if url.scheme == "https" or networks else ONLY_PUBLIC_MESSAGE


def _literal_address(host: str) -> str | None:
    """Return the IP address that a host spells out, or None if the host needs a DNS lookup.

    Any spelling that the system reads as an address counts, such as 0x7f.1, and so does localhost.
    """
    if f".{host.rstrip('.')}".endswith(".localhost"):
        return "127.0.0.1"
    with suppress(OSError, UnicodeError):
        return str(socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)[0][4][0])
    return None
