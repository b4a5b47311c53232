"""Times a whole game against the service's `random` bot, in each way that a bot can play one."""

import asyncio
import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from statistics import median

import orjson

from benchmarks.batch import WholeService, choose_at_random
from benchmarks.comparing import print_header, print_row
from benchmarks.features.inputs import Inputs, format_times
from benchmarks.load import HttpConnection, build_request
from benchmarks.relay import TimedGame
from quatro_sdk import AsyncQuatro, Quatro, play_many, run_bot
from tests.support.receivers import Receiver, any_move

RUNS = 3
BOTS = ["random"]


async def _play_by_http(service: WholeService, rounds: int) -> int:
    """Play a game with the benchmarks' own light client, and return its last version."""
    connection = await HttpConnection.open(service.server.port)
    created = build_request("/v1/games", body={"bots": BOTS, "rounds": rounds})
    seating = orjson.loads(await connection.send(created))
    played = TimedGame(service.server.port, f"/v1/games/{seating['game']['id']}")
    await played.play_by_waiting(seating["token"])
    connection.writer.close()
    return max(played.sent)


async def _play_async(service: WholeService, rounds: int) -> int:
    """Play a game with the async SDK, and return its last version."""
    async with AsyncQuatro(service.server.url) as client:
        seating = await client.games.create(bots=BOTS, rounds=rounds)
        me = client.with_token(seating.token)
        game = await me.games.get(seating.game.id, wait="turn")
        while not game.result:
            game = await me.moves.play(game.id, random.choice(game.legal_moves), wait="turn")
        return game.version


def _play_by_webhook(service: WholeService, rounds: int) -> int:
    """Have an endpoint bot play a game, and return its last version."""
    with Receiver(any_move) as bot, Quatro(service.server.url) as client:
        seating = client.games.create(bots=BOTS, rounds=rounds)
        client.with_token(seating.token).games.set_webhook(seating.game.id, bot.url)
        return client.games.get(seating.game.id, wait="turn").version


def print_table(service: WholeService, all_inputs: Sequence[Inputs]) -> None:
    """Print the milliseconds for a move, the bot's included, in games of 1 and of 10 rounds."""
    url = service.server.url
    ways: dict[str, Callable[[int], int]] = {
        "HTTP, with `wait=turn`": lambda rounds: asyncio.run(_play_by_http(service, rounds)),
        "`run_bot`": lambda n: run_bot(choose_at_random, url, bots=BOTS, rounds=n).version,
        "`run_bot` with a Context": lambda rounds: (
            run_bot(
                lambda game, context: choose_at_random(game), url, bots=BOTS, rounds=rounds
            ).version
        ),
        "The async SDK": lambda rounds: asyncio.run(_play_async(service, rounds)),
        "A webhook": partial(_play_by_webhook, service),
        "`play_many`, with 10 games": lambda rounds: sum(
            game.version
            for game in play_many(choose_at_random, 10, url, opponent="random", rounds=rounds)
        ),
    }

    def time_a_move(play: Callable[[int], int], rounds: int) -> float:
        started = time.perf_counter()
        versions = play(rounds)
        return 1000 * (time.perf_counter() - started) / versions

    print_header("how a game of 1 or 10 rounds is played", "the time for each of its moves")
    for name, play in ways.items():
        times = (median(time_a_move(play, each.size) for _ in range(RUNS)) for each in all_inputs)
        print_row(name, format_times(times))
