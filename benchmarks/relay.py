"""two bots in one game: moves a second, and the time from a move to the opponent having it"""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

import orjson

from benchmarks.load import Connection, embedded_redis, percentiles, request, start_game
from tests.support.servers import Gunicorn, Launcher


class Duel:
    def __init__(self, port: int, path: str, source: str = "127.0.0.1") -> None:
        self.port, self.path, self.source = port, path, source
        self.sent: dict[int, tuple[int, float]] = {}  # by the version that the move makes
        self.delays: list[float] = []

    def received(self, game: dict[str, Any]) -> None:
        mover, at = self.sent.get(game["version"], (game["you"], 0))
        if mover != game["you"]:
            self.delays.append(time.perf_counter() - at)

    async def move(
        self, connection: Connection, token: str, game: dict[str, Any], query: str
    ) -> Any:
        move = random.choice(game["legal_moves"])
        self.sent[game["version"] + 1] = (game["you"], time.perf_counter())
        return orjson.loads(
            await connection.send(request(f"{self.path}/moves/{move['type']}{query}", token, move))
        )

    async def by_waiting(self, token: str) -> None:
        connection = await Connection.open(self.port, self.source)
        game = orjson.loads(await connection.send(request(f"{self.path}?wait=turn", token)))
        while not game["result"]:
            self.received(game := await self.move(connection, token, game, "?wait=turn"))
        connection.writer.close()

    async def by_stream(self, token: str) -> None:
        connection, stream = await Connection.open(self.port), await Connection.open(self.port)
        stream.writer.write(request(f"{self.path}/stream", token))
        while True:
            await stream.reader.readuntil(b"\ndata: ")
            self.received(game := orjson.loads(await stream.reader.readline())["game"])
            if game["result"]:
                break
            if game["legal_moves"]:
                await self.move(connection, token, game, "")
        connection.writer.close()
        stream.writer.close()


Way: TypeAlias = Callable[[Duel, str], Awaitable[None]]


async def duel(port: int, way: Way, rounds: int) -> Duel:
    path, tokens = await start_game(connection := await Connection.open(port), rounds=rounds)
    connection.writer.close()
    played = Duel(port, path)
    await asyncio.gather(*(way(played, token) for token in tokens))
    return played


async def measure(port: int, way: Way, rounds: int = 50) -> str:
    moves, delays, started = 0, [], time.perf_counter()
    for _ in range(3):
        played = await duel(port, way, rounds)
        moves += len(played.sent)
        delays += played.delays
    return f"{moves / (time.perf_counter() - started):.0f} moves a second, {percentiles(delays)}"


def main() -> None:
    with Launcher() as launch:
        port = launch(Gunicorn, embedded_redis(launch).url, workers=2, rate_limit="on").port
        print(f"  wait=turn: {asyncio.run(measure(port, Duel.by_waiting))}")
        print(f"  streams: {asyncio.run(measure(port, Duel.by_stream))}")
