"""The rate limits, and the address that they count by."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, Literal, NamedTuple, TypeAlias

from quatro.players.credentials import digest
from quatro.refusal import Refusal
from quatro.service import Service
from quatro.settings import Settings
from quatro.store import limits

LimitName: TypeAlias = Literal["create", "join", "analysis", "wait", "register"]


class Limit(NamedTuple):
    requests: int
    seconds: int


LIMITS: dict[LimitName, Limit] = {
    "create": Limit(1200, 60),
    "join": Limit(1200, 60),
    "analysis": Limit(6000, 60),
    "wait": Limit(30_000, 60),
    "register": Limit(60, 3600),
}


def in_force(settings: Settings) -> dict[LimitName, Limit]:
    factor = settings.rate_limit_factor
    return {
        name: Limit(max(1, round(limit.requests * factor)), limit.seconds)
        for name, limit in LIMITS.items()
        if settings.rate_limit
    }


def spend(service: Service, name: LimitName, client: str) -> None:
    if limit := in_force(service.settings).get(name):
        now = service.tables.clock.now()
        if wait := limits.spend(
            service.link, name, client, now, limit.requests, limit.seconds * 1000
        ):
            seconds = -(-wait // 1000)
            rate = f"{limit.requests} requests in {limit.seconds} s"
            detail = f"Your address is over the `{name}` limit of {rate}; try again in {seconds} s"
            raise Refusal("rate_limited", detail, retry_after=seconds)


def client_of(environ: dict[str, Any], settings: Settings) -> str:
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
