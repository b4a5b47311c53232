"""Measure what a page of Records costs as they grow, their bytes, and the SDK's download."""

import asyncio
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from random import Random
from statistics import quantiles
from typing import Any
from unittest.mock import patch

from benchmarks.load import ScriptedRequest, build_request, cpu_per_request
from benchmarks.packing import GameSimulator, start_redis_without_log, used_memory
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

FEW_RECORDS = 100
RECORDS = 8000  # Each measurement of bytes stores this many.


class LadderFiller:
    """Records finished games on the ladder, through the service's LadderRecorder.

    It stores no game, so only the ladder's own data adds to Redis's memory.
    """

    def __init__(self, redis: Any) -> None:
        self.service = service = Service(Settings(redis_url=redis.url))
        self._recorder = LadderRecorder(service.games, service.players, service.ladder)
        self._random, self._now = Random(0), service.clock.now()
        self._finished_games = {
            seat_count: [self._play_random_game(seat_count) for _ in range(30)]
            for seat_count in (2, 4)
        }

    def register(self, name: str) -> str:
        """Register a player, and return their token."""
        return self.service.players.register(name, UNKEYED_ATTEMPT).token

    def record_game(
        self, seats: Sequence[Seat], *, rated: bool, public: bool, game_id: str = ""
    ) -> None:
        """Record a random finished game on the ladder, as if these seats had just played it."""
        game = self._random.choice(self._finished_games[len(seats)]).copy()
        options = replace(game.header.options, public=public)
        game.header = replace(game.header, seats=tuple(seats), options=options, rated=rated)
        self._now += 1
        game.id, game.updated_at = game_id or keys.make_game_id(), self._now
        self._recorder.receive(game)

    def _play_random_game(self, seat_count: int) -> Game:
        """Play a game to its end in memory, and return it."""
        seats: list[Seat | None] = [seat_for(f"seat-{number}") for number in range(seat_count)]
        header = new_header(
            now=self._now, options=GameOptions(players=seat_count), seats=seats, client=""
        )
        game = Game.open("", header, self._now)
        while game.match and (seat := game.turn) is not None:
            game.play(seat, self._random.choice(game.match.round.legal_moves()), self._now)
        return game


def seat_for(player: str, name: str = "") -> Seat:
    """Return a Seat that the registered player holds, shown as `name` or by their own name."""
    return Seat(name=name or player, player=player, occupant=f"@{player}")


def delete_ladder_keys(redis: Any, *patterns: str) -> None:
    """Delete the keys in the ladder's slot that match any of the glob patterns."""
    for pattern in patterns:
        if found := redis.client.keys(keys.ladder(pattern)):
            redis.client.delete(*found)


def measure_bytes(
    launch: Any, title: str, *, seat_count: int = 2, players: int = 100, seat_name: str = ""
) -> None:
    """Record games on a new Redis, and print the bytes of a Record, a Notice and a game's marks.

    Seats have their players' names in a rated game, so with `seat_name` the games are not rated.
    """
    ladder, random = LadderFiller(redis := start_redis_without_log(launch)), Random(0)
    names = [f"{number:0{30 if seat_name else 10}}" for number in range(players)]
    for name in names:
        ladder.register(name)
    seats, before = [seat_for(name, seat_name) for name in names], used_memory(redis)
    for _ in range(RECORDS // players):
        random.shuffle(seats)
        for first in range(0, players, seat_count):
            ladder.record_game(seats[first : first + seat_count], rated=not seat_name, public=True)
    notices = sum(map(redis.client.llen, redis.client.keys(keys.notices("*"))))
    sizes = [used_memory(redis)]
    for patterns in (("counted:*", "told:*"), ("notices:*",), ("versus:*",)):
        delete_ladder_keys(redis, *patterns)
        sizes.append(used_memory(redis))
    total, without_markers, without_notices, without_versus = (each - before for each in sizes)
    print(
        f"  {title}: {without_notices / RECORDS:,.0f} bytes a Record, "
        f"{(without_notices - without_versus) / RECORDS:,.0f} of them for versus; "
        f"{(without_markers - without_notices) / notices:,.0f} a Notice; "
        f"{(total - without_markers) * seat_count / RECORDS:,.0f} a game for a day's marks",
        flush=True,
    )
    redis.kill()


async def compare_pages(server: Any, redis: Any, tokens: dict[int, str]) -> None:
    """Print the CPU time for a page of a player with many Records, as a ratio to one with few.

    `tokens` has each player's token, keyed by their number of Records.
    """

    async def page_cost(count: int, is_owner: bool, query: str = "") -> float:
        """Return the CPU microseconds for a page of the player who has `count` Records."""
        page_request = build_request(
            f"/v1/players/has-{count}/games{query}", tokens[count] * is_owner
        )
        script = [ScriptedRequest(seat=0, round=0, request=page_request)] * 50
        return await cpu_per_request(
            [server.port], [*server.family(), *redis.family()], [script], at_once=1
        )

    for title, is_owner, query in (
        ("the owner's page", True, ""),
        ("a stranger's page", False, ""),
        ("a page whose filter finds nothing", True, "?opponent=nobody"),
    ):
        ratios = [
            await page_cost(MAX_RECORDS, is_owner, query)
            / await page_cost(FEW_RECORDS, is_owner, query)
            for _ in range(21)
        ]
        low, middle, high = quantiles(ratios)
        print(
            f"  {title}, {MAX_RECORDS:,} Records against {FEW_RECORDS}: "
            f"{middle:.2f}x ({low:.2f}-{high:.2f})",
            flush=True,
        )


def count_records_read(service: Service, limit: int) -> int:
    """Return how many Records Redis sends for a page of size `limit` whose filter finds nothing."""
    call, counts = service.connection.call, []

    def counting_call(command: str, *arguments: Any) -> Any:
        reply = call(command, *arguments)
        if command == "ZREVRANGEBYLEX":
            counts.append(len(reply))
        return reply

    search = history.HistoryFilter(
        name=f"has-{MAX_RECORDS}", include_private=True, opponent="nobody"
    )
    with patch.object(service.connection, "call", counting_call):
        history.list_games(service.records, service.games, search, limit=limit, cursor=None)
    return sum(counts)


def format_peak_memory(download: Callable[[], int]) -> str:
    """Call `download`, and return as text Python's peak memory and the count that it returned."""
    tracemalloc.start()
    count = download()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{peak / 1000:,.0f} KB for {count:,}"


def measure_download(client: Quatro) -> None:
    """Print the SDK's peak memory while it downloads few replays, and many."""

    def download(count: int) -> int:
        """Download up to `count` replays without keeping them, and return how many came."""
        return sum(1 for _ in client.players.replays(f"has-{MAX_RECORDS}", limit=count))

    download(1)  # This fills the caches, which would otherwise count towards the first peak.
    peaks = [
        format_peak_memory(lambda: download(FEW_RECORDS)),
        format_peak_memory(lambda: download(MAX_RECORDS)),
    ]
    listed = format_peak_memory(
        lambda: len([*client.players.replays(f"has-{MAX_RECORDS}", limit=FEW_RECORDS)])
    )
    print(f"  the SDK's peak memory for replays: {', '.join(peaks)}; in a list, {listed}")


def measure_reading(launch: Any) -> None:
    """Give one player few Records and another many, and print what reading them costs."""
    ladder, tokens = LadderFiller(redis := start_redis_without_log(launch)), {}
    simulator = GameSimulator(redis)
    played = [simulator.play(GameOptions()) for _ in range(FEW_RECORDS)]
    for count in (FEW_RECORDS, MAX_RECORDS):
        tokens[count] = ladder.register(name := f"has-{count}")
        # To save time, the Records go round the same games. Three in four are private.
        for number, game_id in enumerate(islice(cycle(played), count)):
            seats = [seat_for(name), Seat(name="Guest")]
            ladder.record_game(seats, rated=False, public=number % 4 == 0, game_id=game_id)
            redis.client.delete(keys.ladder("told", game_id))
    server = launch(Gunicorn, redis.url)
    asyncio.run(compare_pages(server, redis, tokens))
    maximum = max(count_records_read(ladder.service, limit) for limit in range(1, 101))
    print(f"  a filtered page of any size reads at most {maximum:,} Records", flush=True)
    with Quatro(server.url, tokens[MAX_RECORDS]) as client:
        measure_download(client)


def main() -> None:
    with Launcher() as launch:
        measure_bytes(launch, "two seats, rated")
        measure_bytes(launch, "the same, each player's only game", players=RECORDS)
        measure_bytes(
            launch, "four seats, the longest ASCII names", seat_count=4, seat_name="n" * 40
        )
        measure_bytes(
            launch, "four seats, four-byte names", seat_count=4, seat_name="\N{GAME DIE}" * 40
        )
        measure_reading(launch)
