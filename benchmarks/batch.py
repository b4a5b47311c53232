"""Compare many games in one request with the single route, for the servers and through the SDK."""

import asyncio
import random
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import orjson
import psutil

from benchmarks.comparing import format_ratio, medians, print_header, print_row
from benchmarks.load import (
    HttpConnection,
    build_request,
    cpu_seconds,
    start_embedded_redis,
    start_game,
)
from benchmarks.relay import TimedGame, play_timed_game
from quatro_sdk import Game, Move, play_many, run_bot
from tests.support.receivers import LOOPBACK
from tests.support.servers import Gunicorn, Launcher, Worker, eventually

PAIRS = 5
GAMES_IN_A_BATCH = 64
THREADS = 16
SETTINGS = {"workers": 1, "rate_limit": "on", "rate_limit_factor": 100, **LOOPBACK}


class WholeService(NamedTuple):
    """One web worker, one job worker with its bot process, and their Redis."""

    redis: Any
    server: Any
    worker: Any

    @staticmethod
    def start(launch: Any) -> "WholeService":
        """Start the three, with the Redis that `quatro serve` would have."""
        redis = start_embedded_redis(launch)
        server = launch(Gunicorn, redis.url, **SETTINGS)
        return WholeService(redis, server, launch(Worker, redis.url, **SETTINGS))

    def processes(self) -> list[psutil.Process]:
        """Return every process of the service."""
        return [process for part in self for process in part.family()]

    def wait_until_packed(self) -> None:
        """Return once every game has been packed, so that its packing has been paid for."""
        eventually(lambda: not self.redis.client.keys("*:log:*"), every=0.1)


async def play_in_batches(port: int, games: int, at_once: int = GAMES_IN_A_BATCH) -> int:
    """Play both seats of so many games through one connection, and return the number of moves."""
    connection, moves = await HttpConnection.open(port), 0
    entries: list[dict[str, Any]] = []
    while games or entries:
        while games and len(entries) < 2 * at_once:
            path, tokens = await start_game(connection)
            entries += [{"id": path.rpartition("/")[2], "token": token} for token in tokens]
            games -= 1
        request = build_request("/v1/batch?wait=turn", body={"games": entries})
        items = orjson.loads(await connection.send(request))["items"]
        moves += sum(entry.pop("move", None) is not None for entry in entries)
        for item in items:
            entry, game = entries[item["index"]], item["game"]
            if item["problem"]:
                raise RuntimeError(item["problem"])
            entry["version"] = None if game["result"] else game["version"]
            if game["legal_moves"]:
                entry["move"] = random.choice(game["legal_moves"])
        entries = [entry for entry in entries if entry.get("version", 0) is not None]
    connection.writer.close()
    return moves


async def play_singly(port: int, games: int) -> int:
    """Play so many games, 16 at once, with `wait=turn`, and return the number of moves."""

    async def play_some() -> int:
        count = range(games // THREADS)
        played = [await play_timed_game(port, TimedGame.play_by_waiting, rounds=1) for _ in count]
        return sum(len(game.sent) for game in played)

    return sum(await asyncio.gather(*(play_some() for _ in range(THREADS))))


async def cost_of_a_move(service: WholeService, play: Any, games: int) -> float:
    """Play games with `play`, and return all the service's CPU microseconds for each move."""
    processes = service.processes()
    before = cpu_seconds(processes)
    moves: int = await play(service.server.port, games)
    service.wait_until_packed()
    return 1e6 * (cpu_seconds(processes) - before) / moves


def choose_at_random(game: Game) -> Move:
    """Return any legal move."""
    return random.choice(game.legal_moves)


def speed_of_play_many(url: str, games: int = 600) -> float:
    """Return the games a second that `play_many` plays against the service's `random`."""
    started = time.monotonic()
    played = sum(1 for _ in play_many(choose_at_random, games, url, opponent="random"))
    return played / (time.monotonic() - started)


def speed_of_threads(url: str, games: int = 96) -> float:
    """Return the games a second that 16 threads of `run_bot` play against `random`."""
    started = time.monotonic()
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(lambda _: run_bot(choose_at_random, url, bots=["random"]), range(games)))
    return games / (time.monotonic() - started)


def main() -> None:
    with Launcher() as launch:
        service = WholeService.start(launch)
        in_batches = partial(cost_of_a_move, service, play_in_batches, 6 * GAMES_IN_A_BATCH)
        singly = partial(cost_of_a_move, service, play_singly, 2 * THREADS)
        print_header("measure", "in batches", "singly", "ratio", "its quartiles")
        # The first pair of each kind only warms the service up.
        _, *costs = ((asyncio.run(in_batches()), asyncio.run(singly())) for _ in range(1 + PAIRS))
        cells = (f"{cost:,.0f} µs" for cost in medians(costs))
        print_row("The service's CPU for a move", *cells, *format_ratio(costs))
        url = service.server.url
        _, *speeds = ((speed_of_play_many(url), speed_of_threads(url)) for _ in range(1 + PAIRS))
        cells = (f"{speed:,.1f}" for speed in medians(speeds))
        print_row("Games a second against `random`", *cells, *format_ratio(speeds))
