"""This module defines the rate limits, and counts each IP address's requests against them."""

from typing import Literal, NamedTuple, TypeAlias

from quatro.errors import Code, ProblemParams, Refusal
from quatro.settings import Settings
from quatro.store import limits
from quatro.store.connection import Connection

LimitName: TypeAlias = Literal[
    "create",
    "join",
    "analysis",
    "wait",
    "register",
    "rejoin",
    "rotate",
    "history",
    "review",
    "png",
    "download",
    "webhook",
    "batch",
    "unknown_entries",
]


class Limit(NamedTuple):
    """Allows a number of requests in each period of so many seconds."""

    requests: int
    seconds: int


LIMITS: dict[LimitName, Limit] = {
    "create": Limit(1200, 60),
    "join": Limit(1200, 60),
    "analysis": Limit(6000, 60),
    "wait": Limit(30_000, 60),
    "register": Limit(60, 3600),
    "rejoin": Limit(30, 3600),  # This one is counted separately in each game.
    "rotate": Limit(600, 3600),
    "history": Limit(6000, 60),
    "review": Limit(600, 60),
    "png": Limit(600, 60),
    "download": Limit(600, 3600),
    "webhook": Limit(600, 3600),
    # These two count a batch's entries as requests.
    "batch": Limit(600_000, 60),
    "unknown_entries": Limit(1200, 60),
}


def active_limits(settings: Settings) -> dict[LimitName, Limit]:
    """Return the rate limits scaled by the settings' factor, or none if rate limiting is off."""
    return {name: _scaled(name, settings) for name in LIMITS if settings.rate_limit}


def _scaled(name: LimitName, settings: Settings) -> Limit:
    """Return one rate limit, scaled by the settings' factor."""
    limit = LIMITS[name]
    return Limit(max(1, round(limit.requests * settings.rate_limit_factor)), limit.seconds)


def spend(
    connection: Connection,
    settings: Settings,
    name: LimitName,
    client: str,
    now: int,
    count: int = 1,
) -> None:
    """Count requests against an address's rate limit, or raise a Refusal if it is over."""
    if not settings.rate_limit:
        return
    limit = _scaled(name, settings)
    window_ms = limit.seconds * 1000
    if wait_ms := limits.try_spend(
        connection, name, client, now=now, allowed=limit.requests, window=window_ms, count=count
    ):
        seconds = -(-wait_ms // 1000)
        rate = f"{limit.requests} requests in {limit.seconds} s"
        detail = f"Your address is over the `{name}` limit of {rate}; try again in {seconds} s"
        params = ProblemParams(limit=name, requests=limit.requests, seconds=limit.seconds)
        raise Refusal(Code.RATE_LIMITED, detail, params=params, retry_after=seconds)
