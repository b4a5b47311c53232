"""a finished game's bytes in Redis, by each way of packing it, and the cost of reading it"""

import asyncio
import secrets
import time
import zlib
from itertools import pairwise
from random import Random
from statistics import mean, median
from typing import Any

import orjson

from benchmarks.load import Step, cost, embedded_redis, request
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
from quatro.store.queues import GENERAL
from tests.support.servers import Gunicorn, Launcher

GAMES = 20_000


class Player:
    """Plays random games through the service's own code, but not over HTTP, to be quick.

    Its clock jumps by up to ten seconds before each move, as it would for people.
    """

    def __init__(self, redis: Any) -> None:
        self.service, self.chance = Service(Settings(redis_url=redis.url)), Random(0)
        self.start = self.now = self.service.clock.now()
        self.service.clock.now = lambda: self.now  # type: ignore[method-assign]
        self.moves = 0

    def attempt(self) -> Attempt:
        self.now += self.chance.randrange(200, 10_000)
        return Attempt.from_key(secrets.token_urlsafe(24), "", b"{}")

    def play(self, options: GameOptions) -> str:
        games, players, self.now = self.service.games, self.service.players, self.start

        def guest(name: str) -> seating.Applicant:
            client = secrets.token_urlsafe(9)
            return seating.Applicant(
                caller=Caller(),
                attempt=self.attempt(),
                client=client,
                spend=lambda *_: None,  # a limit's key lapses in minutes, and is no part of a game
                name=name,
            )

        host = seating.create(games, players, guest("Ada"), options=options, seed=None, setup=None)
        joined = seating.join(games, players, guest("Bo"), host.game.id)
        game, callers = joined.game, (host.caller, joined.caller)
        while game.match and game.turn is not None:
            move: Move = self.chance.choice(game.match.round.legal_moves())
            caller, self.moves = callers[game.turn], self.moves + 1
            game = playing.move(
                games, game.id, caller=caller, attempt=self.attempt(), move=move, version=None
            ).game
        return game.id

    def do_upkeep(self, after: int) -> None:
        self.now, handlers, schedule = (
            self.start + after,
            build_handlers(self.service),
            self.service.schedule,
        )
        for _, job in schedule.find(GENERAL, until=self.now):
            if lease := schedule.lease(job):
                handlers.run(lease)


def quick_redis(launch: Any) -> Any:
    redis = embedded_redis(launch)
    redis.client.config_set("appendonly", "no")
    return redis


def used_memory(redis: Any) -> int:
    while redis.client.info()["lazyfree_pending_objects"]:
        time.sleep(0.05)
    time.sleep(1)  # for Redis to shrink its tables
    return int(redis.client.info()["used_memory"])


def measure_bytes(launch: Any, name: str, options: GameOptions, count: int) -> None:
    redis = quick_redis(launch)
    player = Player(redis)
    before = used_memory(redis)
    for _ in range(count):
        player.play(options)
    sizes = [used_memory(redis)]
    player.do_upkeep(after=DAY_MS // 2)
    sizes.append(used_memory(redis))
    player.do_upkeep(after=2 * DAY_MS)
    for key in redis.client.scan_iter("*:created:*", 10_000):  # Redis would have let these lapse
        redis.client.delete(key)
    sizes.append(used_memory(redis))
    live, packed, lapsed = ((size - before) / count for size in sizes)
    print(
        f"  {count:,} {name} games of {player.moves / count:.1f} keyed moves: {live:,.0f} bytes "
        f"each, {packed:,.0f} packed, {lapsed:,.0f} once the receipts have lapsed",
        flush=True,
    )


def compare_ways(wholes: list[GameContents]) -> None:
    dictionary = b"\n".join(entry for whole in wholes[:8] for entry in whole.log)[-32_768:]

    def with_dictionary(log: list[bytes]) -> int:
        packer = zlib.compressobj(level=9, wbits=-15, zdict=dictionary)
        return len(packer.compress(b"\n".join(log)) + packer.flush())

    def moves_only(log: list[bytes]) -> int:
        """Two bytes for each version's move, and its time in as few as it fits."""
        times = [orjson.loads(entry)[0] for entry in log]
        steps = (later - earlier for earlier, later in pairwise(times))
        return sum(2 + -(-step.bit_length() // 7) for step in steps)

    ways = {
        "as JSON": lambda log: sum(map(len, log)),
        "deflated with a dictionary": with_dictionary,
        "as format 2 has it": lambda log: len(PackedGame.pack([], log, {}).game),
        "as moves to play again": moves_only,
    }
    sizes = [
        f"{mean(way(whole.log) for whole in wholes[8:]):,.0f} {name}" for name, way in ways.items()
    ]
    print(f"  the bytes of a log: {', '.join(sizes)}")


async def measure_reading(launch: Any) -> None:
    stacks = []
    for packs in (False, True):
        player = Player(redis := quick_redis(launch))
        ids = [player.play(GameOptions(public=True)) for _ in range(200)]
        long = [player.play(GameOptions(rounds=50)) for _ in range(2)]
        if packs:
            player.do_upkeep(after=DAY_MS // 2)
        else:
            store = player.service.games.store
            stored = zip(ids, store.read_many(ids), strict=True)
            found = (store.read_contents(game_id, seen) for game_id, seen in stored if seen)
            compare_ways([whole for whole in found if whole])
        stacks.append((launch(Gunicorn, redis.url), redis, ids, long))

    for name, route in {
        "a Game": "/v1/games/{short}",
        "its events": "/v1/games/{short}/events",
        "its replay": "/v1/games/{short}/replay",
        "a page of the lobby": "/v1/games",
        "a Game of 50 rounds": "/v1/games/{long}",
        "that one's replay": "/v1/games/{long}/replay",
    }.items():
        times = 2 if name == "that one's replay" else 200

        async def reading(server: Any, redis: Any, ids: list[str], long: list[str]) -> float:
            paths = [route.format(short=ids[n], long=long[n % 2]) for n in range(times)]  # noqa: B023
            steps = [Step(seat=0, round=0, request=request(path)) for path in paths]
            return await cost(
                [server.port], [*server.family(), *redis.family()], [steps], at_once=1
            )

        ratio = median([await reading(*stacks[1]) / await reading(*stacks[0]) for _ in range(7)])
        print(f"  reading {name}, packed against not: {ratio:.2f}x", flush=True)


def main() -> None:
    with Launcher() as launch:
        asyncio.run(measure_reading(launch))
        measure_bytes(launch, "private", GameOptions(), GAMES)
        measure_bytes(launch, "public", GameOptions(public=True, turn_seconds=300), GAMES)
