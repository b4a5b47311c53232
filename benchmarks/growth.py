"""whether costs grow with stored games or with rounds"""

import asyncio
from statistics import median
from typing import Any

from benchmarks.load import Step, cost, embedded_redis, request, script_games
from quatro.games.seating import new_header
from quatro.model import Game, GameOptions, Seat
from quatro.service import Service
from quatro.settings import Settings
from quatro.store import keys
from tests.support.servers import Gunicorn, Launcher, eventually


def fill(redis: Any, count: int) -> None:
    games = Service(Settings(redis_url=redis.url)).games
    redis.client.config_set("appendfsync", "no")
    for _ in range(count):
        now, seats = games.clock.now(), [Seat(name="Ada", occupant="a"), None]
        header = new_header(now=now, options=GameOptions(public=True), seats=seats, client="")
        games.create(Game.open(keys.make_game_id(), header, now))
    redis.client.config_set("appendfsync", "always")
    eventually(lambda: not redis.client.info()["aof_rewrite_in_progress"], 120)


async def measure(launch: Any) -> None:
    stacks = {}
    for count in (1000, 10_000, 100_000):
        fill(redis := embedded_redis(launch), count)
        stacks[count] = (launch(Gunicorn, redis.url), redis)

    async def cost_with(count: int, games: list[list[Step]]) -> float:
        server, redis = stacks[count]
        return await cost([server.port], [*server.family(), *redis.family()], games)

    async def move_with(count: int) -> float:
        return await cost_with(count, await script_games(stacks[count][0].port, 100))

    page = [[Step(0, 0, request("/v1/games"))] * 10] * 16
    ratio = median([await cost_with(100_000, page) / await cost_with(1000, page) for _ in range(7)])
    print(f"  a page of the lobby, 100,000 games against 1,000: {ratio:.2f}x")
    ratio = median([await move_with(100_000) / await move_with(10_000) for _ in range(7)])
    print(f"  a move, 100,000 games against 10,000: {ratio:.2f}x")

    server, _ = stacks[1000]
    ratios = []
    for _ in range(3):
        games, costs = await script_games(server.port, 32, rounds=50), []
        for rounds in (range(1, 2), range(2, 50), range(50, 51)):
            costs.append(
                await cost_with(1000, [[s for s in steps if s.round in rounds] for steps in games])
            )
        ratios.append(costs[2] / costs[0])
    print(f"  a move, round 50 against round 1: {median(ratios):.2f}x")


def main() -> None:
    with Launcher() as launch:
        asyncio.run(measure(launch))
