"""The address that a request counts against."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from wsgiref.types import WSGIEnvironment

from quatro.players.credentials import digest
from quatro.settings import Settings


def client_of(environ: WSGIEnvironment, settings: Settings) -> str:
    """A hash of the nearest address that is not one of our own proxies."""
    address = _parse(environ.get("REMOTE_ADDR", "")) or ip_address("127.0.0.1")
    hops = environ.get("HTTP_X_FORWARDED_FOR", "").split(",")
    while hops and any(address in proxies for proxies in settings.trusted_proxies):
        if (forwarded := _parse(hops.pop())) is None:
            break
        address = forwarded
    # One household has a whole /64.
    owner = ip_network((address.packed, 64), strict=False) if address.version == 6 else address
    return digest("client", str(owner), size=9)


def _parse(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
