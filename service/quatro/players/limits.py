"""The rate limits."""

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
]


class Limit(NamedTuple):
    requests: int
    seconds: int


LIMITS: dict[LimitName, Limit] = {
    "create": Limit(1200, 60),
    "join": Limit(1200, 60),
    "analysis": Limit(6000, 60),
    "wait": Limit(30_000, 60),
    "register": Limit(60, 3600),
    "rejoin": Limit(30, 3600),  # in each game
    "rotate": Limit(600, 3600),
    "history": Limit(6000, 60),
    "review": Limit(600, 60),
    "png": Limit(600, 60),
    "download": Limit(600, 3600),
    "webhook": Limit(600, 3600),
}


def active_limits(settings: Settings) -> dict[LimitName, Limit]:
    factor = settings.rate_limit_factor
    return {
        name: Limit(max(1, round(limit.requests * factor)), limit.seconds)
        for name, limit in LIMITS.items()
        if settings.rate_limit
    }


def spend(
    connection: Connection, settings: Settings, name: LimitName, client: str, now: int
) -> None:
    limit = active_limits(settings).get(name)
    if limit is None:
        return
    window = limit.seconds * 1000
    if wait := limits.try_spend(
        connection, name, client, now=now, allowed=limit.requests, window=window
    ):
        seconds = -(-wait // 1000)
        rate = f"{limit.requests} requests in {limit.seconds} s"
        detail = f"Your address is over the `{name}` limit of {rate}; try again in {seconds} s"
        params = ProblemParams(limit=name, requests=limit.requests, seconds=limit.seconds)
        raise Refusal(Code.RATE_LIMITED, detail, params=params, retry_after=seconds)
