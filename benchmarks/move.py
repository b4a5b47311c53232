"""server CPU for a real move, against a bare Flask route under the same gunicorn"""

import asyncio
from statistics import median, quantiles
from typing import Any

from benchmarks.load import cost, cpu_seconds, embedded_redis, script_games
from benchmarks.relay import Duel, duel
from tests.support.servers import Gunicorn, Launcher

# Many short pairs: a shared machine's speed drifts, and a pair must not straddle that.
TRIALS = 31
SHIPPED = {"rate_limit": "on", "rate_limit_factor": 10}


class Bare(Gunicorn):  # type: ignore[misc]
    def ready(self) -> bool:
        return len(self.family()) > int(self.env["QUATRO_WORKERS"])


def family(*servers: Any) -> list[Any]:
    return [process for server in servers for process in server.family()]


async def trial(
    redis: Any, real: list[Any], bare: list[Any], at_once: int, waits: bool
) -> tuple[float, float, float]:
    """Microseconds for a move, Redis's part of them, and microseconds for the bare route."""
    games = await script_games(real[0].port, max(10, 3 * at_once))
    nothing = await cost([server.port for server in bare], family(*bare), games, at_once)
    web, store = family(*real), family(redis)
    in_web, in_store = cpu_seconds(web), cpu_seconds(store)
    if waits:
        duels = [duel(real[0].port, Duel.by_waiting, 3) for _ in range(at_once)]
        moves = sum(len(played.sent) for played in await asyncio.gather(*duels))
    else:
        await cost([server.port for server in real], [], games, at_once)
        moves = sum(map(len, games))
    in_web, in_store = cpu_seconds(web) - in_web, cpu_seconds(store) - in_store
    return 1e6 * (in_web + in_store) / moves, 1e6 * in_store / moves, nothing


def compare(
    label: str, redis: Any, real: list[Any], bare: list[Any], at_once: int, waits: bool = False
) -> None:
    _, *trials = (  # the first warms up
        asyncio.run(trial(redis, real, bare, at_once, waits)) for _ in range(1 + TRIALS)
    )
    low, ratio, high = quantiles([move / nothing for move, _, nothing in trials])
    move, stored, nothing = map(median, zip(*trials, strict=True))
    print(
        f"  {label}: {ratio:.2f}x (quartiles {low:.2f} to {high:.2f}); "
        f"{move:.0f} µs, {stored:.0f} of them in Redis, against {nothing:.0f}",
        flush=True,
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
        compare("as shipped, 16 games at once", redis, real, bare, 16)
        compare("as shipped, one game at a time", redis, real, bare, 1)
        compare("with wait=turn, 16 at once", redis, real, bare, 16, waits=True)
        real, bare = pair(2, 1)
        compare("each seat on another server, 16 at once", redis, real, bare, 16)
