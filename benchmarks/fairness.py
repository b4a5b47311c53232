"""Time games with 2-second clocks while another address floods their one web worker."""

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
    HttpConnection,
    build_request,
    format_percentiles,
    start_embedded_redis,
    start_game,
)
from benchmarks.relay import TimedGame
from tests.support.servers import Gunicorn, Launcher, Worker
from tests.support.stored import service_on

FLOOD_SECONDS = 8
GAMES_AT_ONCE = 4
# Only the floods whose names match this pattern are run.
FLOOD_PATTERN = os.environ.get("BENCH_FLOODS", "")


def run_flood(port: int, flood: floods.Flood) -> Counter[int]:
    """Send the flood on a new event loop, and return how many responses had each status."""
    return asyncio.run(floods.send_flood(port, flood, FLOOD_SECONDS))


async def play_during_flood(port: int, flood: Future[Counter[int]]) -> tuple[list[float], int]:
    """Play games until the flood ends. Return the moves' delays and the number of games lost.

    A delay is the seconds from sending a move until the opponent has it. A game is lost if it ends
    in a forfeit or one of its requests fails.
    """
    delays, lost = [], 0

    async def keep_playing(source: str) -> None:
        """Play one game after another from the address `source`, until the flood ends."""
        nonlocal lost
        connection = await HttpConnection.open(port, source)
        while not flood.done():
            path, tokens = await start_game(connection, rounds=3, turn_seconds=2)
            timed = TimedGame(port, path, source)
            errors = await asyncio.gather(
                *map(timed.play_by_waiting, tokens), return_exceptions=True
            )
            delays.extend(timed.delays)
            game = orjson.loads(await connection.send(build_request(path)))
            lost += any(errors) or game["result"]["reason"] == "forfeit"
        connection.writer.close()

    await asyncio.gather(*(keep_playing(f"127.0.0.{3 + n}") for n in range(GAMES_AT_ONCE)))
    return delays, lost


def measure_floods(launch: Any) -> None:
    """Start a service, and print how promptly its games are played during each flood."""
    redis = start_embedded_redis(launch)
    launch(Worker, redis.url)
    server = launch(Gunicorn, redis.url, rate_limit="on")
    targets = asyncio.run(floods.create_targets(server.port))
    targets.tournament = floods.store_large_tournament(service_on(redis))
    with ProcessPoolExecutor(1, get_context("spawn")) as flooder:
        flooder.submit(time.sleep, 0).result()  # This starts the process before any timing.
        for name, flood in floods.floods(targets).items():
            if not re.search(FLOOD_PATTERN, name):
                continue
            statuses = flooder.submit(run_flood, server.port, flood)
            delays, lost = asyncio.run(play_during_flood(server.port, statuses))
            print(
                f"  {name}, on {flood.connections} connections: {format_percentiles(delays)} over "
                f"{len(delays)} moves, {lost} lost; the flood got {dict(statuses.result())}",
                flush=True,
            )
            # Without a restart, the server would still be answering this flood during the next.
            server.kill()
            server.start()


def main() -> None:
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard_limit, 20_000), hard_limit))
    with Launcher() as launch:
        measure_floods(launch)
