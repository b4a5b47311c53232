"""Measure a finished game's bytes in Redis, packed and not, and the cost of reading it."""

import asyncio
import secrets
import time
import zlib
from itertools import pairwise
from random import Random
from statistics import mean, median
from typing import Any

import orjson

from benchmarks.load import ScriptedRequest, build_request, cpu_per_request, start_embedded_redis
from quatro.games import playing, seating
from quatro.jobs.catalogue import build_handlers
from quatro.model import GameOptions
from quatro.players.attempts import Attempt
from quatro.players.credentials import Caller
from quatro.rules import Move
from quatro.service import Service
from quatro.settings import Settings
from quatro.store.clock import DAY_MS
from quatro.store.packed_games import GameContents
from quatro.store.packing import PackedGame
from quatro.store.queues import HOUSEKEEPING
from tests.support.servers import Gunicorn, Launcher

GAMES = 20_000


class GameSimulator:
    """Plays random games through the service's own code, but not over HTTP, to be quick.

    Its clock jumps by up to ten seconds before each move, as it would for people.
    """

    def __init__(self, redis: Any) -> None:
        self.service, self.random = Service(Settings(redis_url=redis.url)), Random(0)
        self.start = self.now = self.service.clock.now()
        self.service.clock.now = lambda: self.now  # type: ignore[method-assign]
        self.moves = 0

    def next_attempt(self) -> Attempt:
        """Advance the simulated clock, and return an Attempt with a new idempotency key."""
        self.now += self.random.randrange(200, 10_000)
        return Attempt.from_key(secrets.token_urlsafe(24), "", b"{}")

    def play(self, options: GameOptions) -> str:
        """Play and store one random game between two guests, and return its id."""
        games, players, self.now = self.service.games, self.service.players, self.start

        def new_guest(name: str) -> seating.Applicant:
            client = secrets.token_urlsafe(9)
            return seating.Applicant(
                caller=Caller(),
                attempt=self.next_attempt(),
                client=client,
                # A rate limit's key expires in minutes, and is no part of a game's size.
                spend=lambda *_: None,
                name=name,
            )

        host = seating.create(
            games, players, new_guest("Ada"), options=options, seed=None, setup=None
        )
        joined = seating.join(games, players, new_guest("Bo"), host.game.id)
        game, callers = joined.game, (host.caller, joined.caller)
        while game.match and game.turn is not None:
            move: Move = self.random.choice(game.match.round.legal_moves())
            caller, self.moves = callers[game.turn], self.moves + 1
            game = playing.move(
                games, game.id, caller=caller, attempt=self.next_attempt(), move=move, version=None
            ).game
        return game.id

    def run_due_jobs(self, after_ms: int) -> None:
        """Set the clock to `after_ms` past its start, and run the general jobs that are due.

        These jobs pack finished games, and later drop their receipts.
        """
        self.now = self.start + after_ms
        handlers, schedule = build_handlers(self.service), self.service.schedule
        for _, job in schedule.find(HOUSEKEEPING, until=self.now):
            if lease := schedule.lease(job):
                handlers.run(lease)


def start_redis_without_log(launch: Any) -> Any:
    """Start an embedded Redis that keeps no append-only log, so that it can be filled quickly."""
    redis = start_embedded_redis(launch)
    redis.client.config_set("appendonly", "no")
    return redis


def used_memory(redis: Any) -> int:
    """Return the bytes that Redis uses, after waiting for it to free what was deleted."""
    while redis.client.info()["lazyfree_pending_objects"]:
        time.sleep(0.05)
    time.sleep(1)  # This lets Redis shrink its hash tables.
    return int(redis.client.info()["used_memory"])


def measure_bytes(launch: Any, name: str, options: GameOptions, count: int) -> None:
    """Play `count` games, and print a game's bytes unpacked, packed and without its receipts."""
    redis = start_redis_without_log(launch)
    simulator = GameSimulator(redis)
    before = used_memory(redis)
    for _ in range(count):
        simulator.play(options)
    sizes = [used_memory(redis)]
    simulator.run_due_jobs(after_ms=DAY_MS // 2)
    sizes.append(used_memory(redis))
    simulator.run_due_jobs(after_ms=2 * DAY_MS)
    for key in redis.client.scan_iter("*:created:*", 10_000):  # These would have expired by now.
        redis.client.delete(key)
    sizes.append(used_memory(redis))
    live, packed, lapsed = ((size - before) / count for size in sizes)
    print(
        f"  {count:,} {name} games of {simulator.moves / count:.1f} keyed moves: {live:,.0f} bytes "
        f"each, {packed:,.0f} packed, {lapsed:,.0f} once the receipts have lapsed",
        flush=True,
    )


def compare_log_encodings(games: list[GameContents]) -> None:
    """Print the mean size of the games' logs in each of four encodings.

    The first eight games supply the deflate dictionary, so they are left out of the means.
    """
    dictionary = b"\n".join(entry for contents in games[:8] for entry in contents.log)[-32_768:]

    def deflated_size(log: list[bytes]) -> int:
        packer = zlib.compressobj(level=9, wbits=-15, zdict=dictionary)
        return len(packer.compress(b"\n".join(log)) + packer.flush())

    def moves_only_size(log: list[bytes]) -> int:
        """Return the log's size at two bytes a move, plus the fewest that hold each time gap."""
        times = [orjson.loads(entry)[0] for entry in log]
        gaps = (later - earlier for earlier, later in pairwise(times))
        return sum(2 + -(-gap.bit_length() // 7) for gap in gaps)

    encodings = {
        "as JSON": lambda log: sum(map(len, log)),
        "deflated with a dictionary": deflated_size,
        "as format 2 has it": lambda log: len(PackedGame.pack([], log, {}).game),
        "as moves to play again": moves_only_size,
    }
    sizes = [
        f"{mean(encoded_size(contents.log) for contents in games[8:]):,.0f} {name}"
        for name, encoded_size in encodings.items()
    ]
    print(f"  the bytes of a log: {', '.join(sizes)}")


async def measure_reading(launch: Any) -> None:
    """Print the CPU time for reading packed games by each route, as a ratio to unpacked ones."""
    services = []
    for is_packed in (False, True):
        simulator = GameSimulator(redis := start_redis_without_log(launch))
        ids = [simulator.play(GameOptions(public=True)) for _ in range(200)]
        long_ids = [simulator.play(GameOptions(rounds=50)) for _ in range(2)]
        if is_packed:
            simulator.run_due_jobs(after_ms=DAY_MS // 2)
        else:
            store = simulator.service.games.store
            stored = zip(ids, store.read_many(ids), strict=True)
            found = (store.read_contents(game_id, seen) for game_id, seen in stored if seen)
            compare_log_encodings([contents for contents in found if contents])
        services.append((launch(Gunicorn, redis.url), redis, ids, long_ids))

    for name, route in {
        "a Game": "/v1/games/{short}",
        "its events": "/v1/games/{short}/events",
        "its replay": "/v1/games/{short}/replay",
        "a page of the lobby": "/v1/games",
        "a Game of 50 rounds": "/v1/games/{long}",
        "that one's replay": "/v1/games/{long}/replay",
    }.items():
        times = 2 if name == "that one's replay" else 200

        async def read_cost(server: Any, redis: Any, ids: list[str], long_ids: list[str]) -> float:
            """Return the CPU microseconds for one request to the current route, on this server."""
            paths = [route.format(short=ids[n], long=long_ids[n % 2]) for n in range(times)]  # noqa: B023
            script = [
                ScriptedRequest(seat=0, round=0, request=build_request(path)) for path in paths
            ]
            return await cpu_per_request(
                [server.port], [*server.family(), *redis.family()], [script], at_once=1
            )

        ratio = median(
            [await read_cost(*services[1]) / await read_cost(*services[0]) for _ in range(7)]
        )
        print(f"  reading {name}, packed against not: {ratio:.2f}x", flush=True)


def main() -> None:
    with Launcher() as launch:
        asyncio.run(measure_reading(launch))
        measure_bytes(launch, "private", GameOptions(), GAMES)
        measure_bytes(launch, "public", GameOptions(public=True, turn_seconds=300), GAMES)
