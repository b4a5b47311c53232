"""server CPU for a real move, against a bare Flask route under the same gunicorn"""

import asyncio
from statistics import median
from typing import Any

from benchmarks.load import cost, cpu_seconds, embedded_redis, script_games
from benchmarks.relay import Duel, duel
from tests.support.servers import Gunicorn, Launcher

TRIALS = 7
SHIPPED = {"rate_limit": "on", "rate_limit_factor": 10}


class Bare(Gunicorn):  # type: ignore[misc]
    def ready(self) -> bool:
        return len(self.family()) > int(self.env["QUATRO_WORKERS"])


async def compare(label: str, redis: Any, real: list[Any], bare: list[Any], at_once: int) -> None:
    trials = []
    for _ in range(1 + TRIALS):  # the first warms up
        games = await script_games(real[0].port, 160 if at_once > 1 else 40)
        costs, in_redis = [], cpu_seconds(redis.family())
        for servers in (real, bare):
            processes = [
                p for server in (*servers, *[redis] * (servers is real)) for p in server.family()
            ]
            costs.append(await cost([server.port for server in servers], processes, games, at_once))
        in_redis = 1e6 * (cpu_seconds(redis.family()) - in_redis) / sum(map(len, games))
        trials.append((costs[0] / costs[1], *costs, in_redis))
    ratios = [trial[0] for trial in trials[1:]]
    ratio, move, nothing, stored = map(median, zip(*trials[1:], strict=True))
    print(
        f"  {label}: {ratio:.2f}x (trials {min(ratios):.2f} to {max(ratios):.2f}); "
        f"{move:.0f} µs, {stored:.0f} of them in Redis, against {nothing:.0f}"
    )


async def compare_waiting(redis: Any, real: Any, bare: Any) -> None:
    """A long poll adds a subscription, a wake-up and more reads to its move."""
    ratios, processes = [], [*real.family(), *redis.family()]
    for _ in range(TRIALS):
        games = await script_games(real.port, 64)
        nothing = await cost([bare.port], bare.family(), games)
        before = cpu_seconds(processes)
        duels = await asyncio.gather(*(duel(real.port, Duel.by_waiting, 4) for _ in range(16)))
        moves = sum(len(played.sent) for played in duels)
        ratios.append(1e6 * (cpu_seconds(processes) - before) / moves / nothing)
    print(
        f"  with wait=turn, 16 at once: {median(ratios):.2f}x "
        f"(trials {min(ratios):.2f} to {max(ratios):.2f})"
    )


def main() -> None:
    with Launcher() as launch:
        redis = embedded_redis(launch)

        def pair(count: int, workers: int) -> list[list[Any]]:
            kinds = ((Gunicorn, ()), (Bare, ["benchmarks.bare:app"]))
            return [
                [launch(kind, redis.url, app, workers=workers, **SHIPPED) for _ in range(count)]
                for kind, app in kinds
            ]

        real, bare = pair(1, 2)
        asyncio.run(compare("as shipped, 16 games at once", redis, real, bare, 16))
        asyncio.run(compare("as shipped, one game at a time", redis, real, bare, 1))
        asyncio.run(compare_waiting(redis, real[0], bare[0]))
        real, bare = pair(2, 1)
        asyncio.run(compare("each seat on another server, 16 at once", redis, real, bare, 16))
