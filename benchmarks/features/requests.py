"""Times single requests through plain HTTP, and through the sync and the async SDK."""

import asyncio
import inspect
from collections.abc import Callable, Sequence
from functools import partial
from http.client import HTTPConnection
from typing import Any, TypeAlias

import httpx2

from benchmarks.batch import WholeService
from benchmarks.comparing import print_header, print_row
from benchmarks.features.inputs import Inputs, format_times, median_ms
from quatro_sdk import AsyncQuatro, Quatro

RUNS = 11

# A call gets either kind of client, since their methods are the same.
Call: TypeAlias = Callable[[Any, Inputs], Any]

CALLS: dict[str, Call] = {
    "Create a game, of 1 or 10 rounds": lambda c, i: c.games.create(rounds=i.size),
    "Get a finished game, of 1 or 10 rounds": lambda c, i: c.games.get(i.game),
    "An earlier version of it": lambda c, i: c.games.get(i.game, version=5),
    "Its events": lambda c, i: c.games.events(i.game),
    "Its stream": lambda c, i: c.games.stream(i.game),
    "Its replay": lambda c, i: c.games.replay(i.game),
    "Its review": lambda c, i: c.games.review(i.game),
    "Its SVG": lambda c, i: c.games.picture(i.game),
    "Its PNG": lambda c, i: c.games.png(i.game),
    "Analyse a hand with no swap tile, or two": lambda c, i: c.analysis.run(i.board, i.hand),
    "A batch of 20 or 200 games": lambda c, i: c.games.batch([{"id": g} for g in i.games]),
    "10 or 100 games of the lobby": lambda c, i: c.games.list(limit=10 * i.size),
    "10 or 100 players of the leaderboard": lambda c, i: c.players.leaderboard(limit=10 * i.size),
    "10 or 100 Records": lambda c, i: c.players.games(i.player, limit=10 * i.size),
    "Those as CSV": lambda c, i: c.players.games_csv(i.player),
    "Their replays": lambda c, i: c.players.replays(i.player),
    "20 or 200 Notices": lambda c, i: c.with_token(i.token).me.notices(),
    "A Swiss of 16 or 160 entrants": lambda c, i: c.tournaments.get(i.tournament),
    "Its games as CSV": lambda c, i: c.tournaments.games_csv(i.tournament),
}


def _call_sync(client: Quatro, call: Call, inputs: Inputs) -> None:
    """Make a call, and read all of its answer."""
    if inspect.isgenerator(answer := call(client, inputs)):
        list(answer)


async def _call_async(client: AsyncQuatro, call: Call, inputs: Inputs) -> None:
    """Make a call with the async client, and read all of its answer."""
    if inspect.isasyncgen(answer := call(client, inputs)):
        async for _ in answer:
            pass
    else:
        await answer


def _time_http(port: int, call: Call, inputs: Inputs) -> float:
    """Return the milliseconds for the request that the SDK makes, sent by `http.client`."""
    sent: list[httpx2.Request] = []
    with httpx2.Client(event_hooks={"request": [sent.append]}, trust_env=False) as http:
        _call_sync(Quatro(f"127.0.0.1:{port}", http=http), call, inputs)
    request, connection = sent[0], HTTPConnection("127.0.0.1", port)
    headers = {name: value for name, value in request.headers.items() if name != "idempotency-key"}

    def send() -> None:
        connection.request(request.method, request.url.raw_path.decode(), request.content, headers)
        connection.getresponse().read()

    return median_ms(send, RUNS)


def print_table(service: WholeService, all_inputs: Sequence[Inputs]) -> None:
    """Print each call's times through the three interfaces."""
    print_header("request", "HTTP", "the sync SDK", "the async SDK")
    url, port = service.server.url, service.server.port
    with Quatro(url) as client, asyncio.Runner() as runner:
        async_client = AsyncQuatro(url)

        def call_async(call: Call, inputs: Inputs) -> None:
            runner.run(_call_async(async_client, call, inputs))

        for name, call in CALLS.items():
            print_row(
                name,
                format_times(_time_http(port, call, each) for each in all_inputs),
                *(
                    format_times(median_ms(partial(way, call, each), RUNS) for each in all_inputs)
                    for way in (partial(_call_sync, client), call_async)
                ),
            )
        runner.run(async_client.close())
