"""Measure two bots' moves a second, and the time from a move until the opponent has it."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

import orjson

from benchmarks.load import (
    HttpConnection,
    build_request,
    format_percentiles,
    start_embedded_redis,
    start_game,
)
from tests.support.servers import Gunicorn, Launcher


class TimedGame:
    """A game between two random bots, which times how long each move takes to reach the other."""

    def __init__(self, port: int, path: str, source: str = "127.0.0.1") -> None:
        self.port, self.path, self.source = port, path, source
        # This has each move's seat and the time it was sent, keyed by the version that it makes.
        self.sent: dict[int, tuple[int, float]] = {}
        self.delays: list[float] = []

    def record_delay(self, game: dict[str, Any]) -> None:
        """Record the delay of the move that led to this view, if the viewer's opponent made it."""
        mover, sent_at = self.sent.get(game["version"], (game["you"], 0))
        if mover != game["you"]:
            self.delays.append(time.perf_counter() - sent_at)

    async def send_random_move(
        self, connection: HttpConnection, token: str, game: dict[str, Any], query: str
    ) -> Any:
        """Send a random legal move, note the time, and return the game from the response."""
        move = random.choice(game["legal_moves"])
        self.sent[game["version"] + 1] = (game["you"], time.perf_counter())
        return orjson.loads(
            await connection.send(
                build_request(f"{self.path}/moves/{move['type']}{query}", token, move)
            )
        )

    async def play_by_waiting(self, token: str) -> None:
        """Play the token's seat to the game's end, waiting for each turn with `wait=turn`."""
        connection = await HttpConnection.open(self.port, self.source)
        game = orjson.loads(await connection.send(build_request(f"{self.path}?wait=turn", token)))
        while not game["result"]:
            self.record_delay(
                game := await self.send_random_move(connection, token, game, "?wait=turn")
            )
        connection.writer.close()

    async def play_by_stream(self, token: str) -> None:
        """Play the token's seat to the game's end, learning of each turn from the game's stream."""
        connection, stream = (
            await HttpConnection.open(self.port),
            await HttpConnection.open(self.port),
        )
        stream.writer.write(build_request(f"{self.path}/stream", token))
        while True:
            await stream.reader.readuntil(b"\ndata: ")
            self.record_delay(game := orjson.loads(await stream.reader.readline())["game"])
            if game["result"]:
                break
            if game["legal_moves"]:
                await self.send_random_move(connection, token, game, "")
        connection.writer.close()
        stream.writer.close()


SeatPlayer: TypeAlias = Callable[[TimedGame, str], Awaitable[None]]


async def play_timed_game(port: int, play_seat: SeatPlayer, rounds: int) -> TimedGame:
    """Start a game, play both its seats to the end with `play_seat`, and return its timings."""
    path, tokens = await start_game(connection := await HttpConnection.open(port), rounds=rounds)
    connection.writer.close()
    played = TimedGame(port, path)
    await asyncio.gather(*(play_seat(played, token) for token in tokens))
    return played


async def measure_relay(port: int, play_seat: SeatPlayer, rounds: int = 50) -> str:
    """Play three games in a row, and return as text the moves a second and the moves' delays."""
    moves, delays, started = 0, [], time.perf_counter()
    for _ in range(3):
        played = await play_timed_game(port, play_seat, rounds)
        moves += len(played.sent)
        delays += played.delays
    rate = moves / (time.perf_counter() - started)
    return f"{rate:.0f} moves a second, {format_percentiles(delays)}"


def main() -> None:
    with Launcher() as launch:
        port = launch(Gunicorn, start_embedded_redis(launch).url, workers=2, rate_limit="on").port
        print(f"  wait=turn: {asyncio.run(measure_relay(port, TimedGame.play_by_waiting))}")
        print(f"  streams: {asyncio.run(measure_relay(port, TimedGame.play_by_stream))}")
