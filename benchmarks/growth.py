"""Measure whether the cost of a request grows with the stored games or with the rounds."""

import asyncio
from statistics import median
from typing import Any

from benchmarks.load import (
    ScriptedRequest,
    build_request,
    cpu_per_request,
    script_games,
    start_embedded_redis,
)
from quatro.games.seating import new_header
from quatro.model import Game, GameOptions, Seat
from quatro.service import Service
from quatro.settings import Settings
from quatro.store import keys
from tests.support.servers import Gunicorn, Launcher, eventually


def store_public_games(redis: Any, count: int) -> None:
    """Store `count` public games that wait for an opponent, without going through HTTP."""
    games = Service(Settings(redis_url=redis.url)).games
    redis.client.config_set("appendfsync", "no")
    for _ in range(count):
        now, seats = games.clock.now(), [Seat(name="Ada", occupant="a"), None]
        header = new_header(now=now, options=GameOptions(public=True), seats=seats, client="")
        games.create(Game.open(keys.make_game_id(), header, now))
    redis.client.config_set("appendfsync", "always")
    eventually(lambda: not redis.client.info()["aof_rewrite_in_progress"], 120)


async def measure_growth(launch: Any) -> None:
    """Print the ratios of CPU time with many games to few, and in round 50 to round 1."""
    services = {}
    for count in (1000, 10_000, 100_000):
        store_public_games(redis := start_embedded_redis(launch), count)
        services[count] = (launch(Gunicorn, redis.url), redis)

    async def request_cost(count: int, games: list[list[ScriptedRequest]]) -> float:
        """Return the CPU microseconds for a request, on the service that has `count` games."""
        server, redis = services[count]
        return await cpu_per_request([server.port], [*server.family(), *redis.family()], games)

    async def move_cost(count: int) -> float:
        """Return the CPU microseconds for a move, on the service that has `count` games."""
        return await request_cost(count, await script_games(services[count][0].port, 100))

    page = [[ScriptedRequest(0, 0, build_request("/v1/games"))] * 10] * 16
    ratio = median(
        [await request_cost(100_000, page) / await request_cost(1000, page) for _ in range(7)]
    )
    print(f"  a page of the lobby, 100,000 games against 1,000: {ratio:.2f}x")
    ratio = median([await move_cost(100_000) / await move_cost(10_000) for _ in range(7)])
    print(f"  a move, 100,000 games against 10,000: {ratio:.2f}x")

    server, _ = services[1000]
    ratios = []
    for _ in range(3):
        games, costs = await script_games(server.port, 32, rounds=50), []
        for rounds in (range(1, 2), range(2, 50), range(50, 51)):
            costs.append(
                await request_cost(
                    1000, [[move for move in script if move.round in rounds] for script in games]
                )
            )
        ratios.append(costs[2] / costs[0])
    print(f"  a move, round 50 against round 1: {median(ratios):.2f}x")


def main() -> None:
    with Launcher() as launch:
        asyncio.run(measure_growth(launch))
