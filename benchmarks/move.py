"""server CPU for a real move, against the last release and against a bare Flask route"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from statistics import median, quantiles
from typing import Any, NamedTuple, TypeAlias

from benchmarks.load import cost, cpu_seconds, embedded_redis, script_games
from benchmarks.relay import Duel, duel
from tests.support import released
from tests.support.servers import Gunicorn, Launcher

# Many short pairs: a shared machine's speed drifts, and a pair must not straddle that.
PAIRS = 41
SHIPPED = {"workers": 2, "rate_limit": "on", "rate_limit_factor": 100}


class Service(NamedTuple):
    redis: Any
    server: Any

    def cpu_seconds(self) -> float:
        return cpu_seconds([*self.redis.family(), *self.server.family()])


Trial: TypeAlias = Callable[[], Awaitable[float]]  # microseconds for a move


class Bare(Gunicorn):  # type: ignore[misc]
    def ready(self) -> bool:
        return len(self.family()) > int(self.env["QUATRO_WORKERS"])


async def waiting(service: Service, at_once: int) -> float:
    before = service.cpu_seconds()
    duels = [duel(service.server.port, Duel.by_waiting, 2) for _ in range(at_once)]
    moves = sum(len(played.sent) for played in await asyncio.gather(*duels))
    return 1e6 * (service.cpu_seconds() - before) / moves


async def scripted(service: Service, at_once: int, sent_to: Any = None) -> float:
    games = await script_games(service.server.port, max(6, at_once))
    processes = sent_to.family() if sent_to else service.redis.family() + service.server.family()
    return await cost([(sent_to or service.server).port], processes, games, at_once)


def compare(label: str, ours: Trial, theirs: Trial) -> None:
    async def pair(number: int) -> tuple[float, float]:
        if number % 2:
            return await ours(), await theirs()
        first = await theirs()
        return await ours(), first

    _, *pairs = (asyncio.run(pair(number)) for number in range(1 + PAIRS))  # the first warms up
    low, ratio, high = quantiles([mine / other for mine, other in pairs])
    mine, other = map(median, zip(*pairs, strict=True))
    print(
        f"  {label}: {ratio:.2f}x (quartiles {low:.2f} to {high:.2f}); "
        f"{mine:.0f} µs against {other:.0f}",
        flush=True,
    )


def main() -> None:
    with Launcher() as launch:

        def start(**settings: object) -> Service:
            redis = embedded_redis(launch)
            return Service(redis, launch(Gunicorn, redis.url, **SHIPPED, **settings))

        today, last = start(), start(code=released.code())
        for label, trial in (
            ("with wait=turn, 16 games at once", partial(waiting, at_once=16)),
            ("with wait=turn, one game", partial(waiting, at_once=1)),
            ("with no wait, 16 games at once", partial(scripted, at_once=16)),
        ):
            compare(
                f"{label}, against {released.LAST}", partial(trial, today), partial(trial, last)
            )
        bare = launch(Bare, today.redis.url, ["benchmarks.bare:app"], **SHIPPED)
        with_no_wait = partial(scripted, today, 16)
        compare("the same, against a bare route", with_no_wait, partial(with_no_wait, bare))
