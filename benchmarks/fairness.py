"""two bots with 2-second clocks, while another address floods the one web worker that they use"""

import asyncio
import os
import re
import resource
import time
from collections import Counter
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import orjson

from benchmarks import floods
from benchmarks.load import (
    Connection,
    embedded_redis,
    percentiles,
    request,
    start_game,
)
from benchmarks.relay import Duel
from tests.support.servers import Gunicorn, Launcher, Worker
from tests.support.stored import service_on

SECONDS = 8
GAMES_AT_ONCE = 4
ONLY = os.environ.get("BENCH_FLOODS", "")  # a pattern for the names of the floods to run


def pour(port: int, flood: floods.Flood) -> Counter[int]:
    return asyncio.run(floods.pour(port, flood, SECONDS))


async def play_beside(port: int, flood: Future[Counter[int]]) -> tuple[list[float], int]:
    """The times from a move to its opponent, and the games lost on time."""
    delays, lost = [], 0

    async def keep_playing(source: str) -> None:
        nonlocal lost
        connection = await Connection.open(port, source)
        while not flood.done():
            path, tokens = await start_game(connection, rounds=3, turn_seconds=2)
            duel = Duel(port, path, source)
            ends = await asyncio.gather(*map(duel.by_waiting, tokens), return_exceptions=True)
            delays.extend(duel.delays)
            game = orjson.loads(await connection.send(request(path)))
            lost += any(ends) or game["result"]["reason"] == "forfeit"
        connection.writer.close()

    await asyncio.gather(*(keep_playing(f"127.0.0.{3 + n}") for n in range(GAMES_AT_ONCE)))
    return delays, lost


def measure(launch: Any) -> None:
    redis = embedded_redis(launch)
    launch(Worker, redis.url)
    server = launch(Gunicorn, redis.url, rate_limit="on")
    targets = asyncio.run(floods.prepare(server.port))
    targets.tournament = floods.a_large_tournament(service_on(redis))
    with ProcessPoolExecutor(1, get_context("spawn")) as flooder:
        flooder.submit(time.sleep, 0).result()
        for name, flood in floods.floods(targets).items():
            if not re.search(ONLY, name):
                continue
            poured = flooder.submit(pour, server.port, flood)
            delays, lost = asyncio.run(play_beside(server.port, poured))
            print(
                f"  {name}, on {flood.connections} connections: {percentiles(delays)} over "
                f"{len(delays)} moves, {lost} lost; the flood got {dict(poured.result())}",
                flush=True,
            )
            server.kill()  # or it would still be answering this flood during the next
            server.start()


def main() -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 20_000), most))
    with Launcher() as launch:
        measure(launch)
