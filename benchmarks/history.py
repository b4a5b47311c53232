"""what a page of Records costs as they grow, their bytes in Redis, and the SDK's download"""

import asyncio
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from random import Random
from statistics import quantiles
from typing import Any
from unittest.mock import patch

from benchmarks.load import Step, cost, request
from benchmarks.packing import Player, quick_redis, used_memory
from quatro.games.seating import new_header
from quatro.ladder import history
from quatro.ladder.results import LadderRecorder
from quatro.model import Game, GameOptions, Seat
from quatro.players.attempts import UNKEYED_ATTEMPT
from quatro.service import Service
from quatro.settings import Settings
from quatro.store import keys
from quatro.store.records import MAX_RECORDS
from quatro_sdk import Quatro
from tests.support.servers import Gunicorn, Launcher

FEW = 100
RECORDS = 8000  # in each measurement of bytes


class Ladder:
    """Enters finished games through the Results. It stores no game, so only its work counts."""

    def __init__(self, redis: Any) -> None:
        self.service = service = Service(Settings(redis_url=redis.url))
        self._results = LadderRecorder(service.games, service.players, service.ladder)
        self._chance, self._now = Random(0), service.clock.now()
        self._endings = {size: [self._play(size) for _ in range(30)] for size in (2, 4)}

    def register(self, name: str) -> str:
        return self.service.players.register(name, UNKEYED_ATTEMPT).token

    def enter(self, seats: Sequence[Seat], *, rated: bool, public: bool, game_id: str = "") -> None:
        game = self._chance.choice(self._endings[len(seats)]).copy()
        options = replace(game.header.options, public=public)
        game.header = replace(game.header, seats=tuple(seats), options=options, rated=rated)
        self._now += 1
        game.id, game.updated_at = game_id or keys.make_game_id(), self._now
        self._results.receive(game)

    def _play(self, size: int) -> Game:
        seats: list[Seat | None] = [seat_of(f"seat-{number}") for number in range(size)]
        header = new_header(
            now=self._now, options=GameOptions(players=size), seats=seats, client=""
        )
        game = Game.open("", header, self._now)
        while game.match and (seat := game.turn) is not None:
            game.play(seat, self._chance.choice(game.match.round.legal_moves()), self._now)
        return game


def seat_of(player: str, name: str = "") -> Seat:
    return Seat(name=name or player, player=player, occupant=f"@{player}")


def delete(redis: Any, *patterns: str) -> None:
    for pattern in patterns:
        if found := redis.client.keys(keys.ladder(pattern)):
            redis.client.delete(*found)


def measure_bytes(
    launch: Any, title: str, *, size: int = 2, players: int = 100, shown_as: str = ""
) -> None:
    """Seats have their players' names in a rated game, so one with `shown_as` is not rated."""
    ladder, chance = Ladder(redis := quick_redis(launch)), Random(0)
    names = [f"{number:0{30 if shown_as else 10}}" for number in range(players)]
    for name in names:
        ladder.register(name)
    seats, before = [seat_of(name, shown_as) for name in names], used_memory(redis)
    for _ in range(RECORDS // players):
        chance.shuffle(seats)
        for first in range(0, players, size):
            ladder.enter(seats[first : first + size], rated=not shown_as, public=True)
    notices = sum(map(redis.client.llen, redis.client.keys(keys.notices("*"))))
    sizes = [used_memory(redis)]
    for patterns in (("counted:*", "told:*"), ("notices:*",), ("versus:*",)):
        delete(redis, *patterns)
        sizes.append(used_memory(redis))
    whole, unmarked, kept, bare = (each - before for each in sizes)
    print(
        f"  {title}: {kept / RECORDS:,.0f} bytes a Record, {(kept - bare) / RECORDS:,.0f} of them "
        f"for versus; {(unmarked - kept) / notices:,.0f} a Notice; "
        f"{(whole - unmarked) * size / RECORDS:,.0f} a game for a day's marks",
        flush=True,
    )
    redis.kill()


async def compare_pages(server: Any, redis: Any, tokens: dict[int, str]) -> None:
    async def page_cost(count: int, is_owner: bool, query: str = "") -> float:
        asking = request(f"/v1/players/has-{count}/games{query}", tokens[count] * is_owner)
        steps = [Step(seat=0, round=0, request=asking)] * 50
        return await cost([server.port], [*server.family(), *redis.family()], [steps], at_once=1)

    for title, is_owner, query in (
        ("the owner's page", True, ""),
        ("a stranger's page", False, ""),
        ("a page whose filter finds nothing", True, "?opponent=nobody"),
    ):
        ratios = [
            await page_cost(MAX_RECORDS, is_owner, query) / await page_cost(FEW, is_owner, query)
            for _ in range(21)
        ]
        low, middle, high = quantiles(ratios)
        print(
            f"  {title}, {MAX_RECORDS:,} Records against {FEW}: "
            f"{middle:.2f}x ({low:.2f}-{high:.2f})",
            flush=True,
        )


def records_read(service: Service, limit: int) -> int:
    """By a page whose filter finds nothing, counted in Redis's replies."""
    call, counts = service.connection.call, []

    def counting(command: str, *arguments: Any) -> Any:
        reply = call(command, *arguments)
        if command == "ZREVRANGEBYLEX":
            counts.append(len(reply))
        return reply

    search = history.HistoryFilter(
        name=f"has-{MAX_RECORDS}", include_private=True, opponent="nobody"
    )
    with patch.object(service.connection, "call", counting):
        history.list_games(service.records, service.games, search, limit=limit, cursor=None)
    return sum(counts)


def peak_of(download: Callable[[], int]) -> str:
    tracemalloc.start()
    count = download()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{peak / 1000:,.0f} KB for {count:,}"


def measure_download(client: Quatro) -> None:
    def iterate(count: int) -> int:
        return sum(1 for _ in client.players.replays(f"has-{MAX_RECORDS}", limit=count))

    iterate(1)  # so that nothing is first built while it is measured
    peaks = [peak_of(lambda: iterate(FEW)), peak_of(lambda: iterate(MAX_RECORDS))]
    listed = peak_of(lambda: len([*client.players.replays(f"has-{MAX_RECORDS}", limit=FEW)]))
    print(f"  the SDK's peak memory for replays: {', '.join(peaks)}; in a list, {listed}")


def measure_reading(launch: Any) -> None:
    ladder, tokens = Ladder(redis := quick_redis(launch)), {}
    player = Player(redis)
    played = [player.play(GameOptions()) for _ in range(FEW)]
    for count in (FEW, MAX_RECORDS):
        tokens[count] = ladder.register(name := f"has-{count}")
        # To save time, the Records go round the same games. Three in four are private.
        for number, game_id in enumerate(islice(cycle(played), count)):
            seats = [seat_of(name), Seat(name="Guest")]
            ladder.enter(seats, rated=False, public=number % 4 == 0, game_id=game_id)
            redis.client.delete(keys.ladder("told", game_id))
    server = launch(Gunicorn, redis.url)
    asyncio.run(compare_pages(server, redis, tokens))
    most = max(records_read(ladder.service, limit) for limit in range(1, 101))
    print(f"  a filtered page of any size reads at most {most:,} Records", flush=True)
    with Quatro(server.url, tokens[MAX_RECORDS]) as client:
        measure_download(client)


def main() -> None:
    with Launcher() as launch:
        measure_bytes(launch, "two seats, rated")
        measure_bytes(launch, "the same, each player's only game", players=RECORDS)
        measure_bytes(launch, "four seats, the longest ASCII names", size=4, shown_as="n" * 40)
        measure_bytes(launch, "four seats, four-byte names", size=4, shown_as="\N{GAME DIE}" * 40)
        measure_reading(launch)
