"""one job worker with 200 games of endpoint bots, beside 50 receivers that hang"""

import asyncio
import random
import time
from contextlib import suppress
from datetime import datetime
from typing import Any

import orjson

from benchmarks.load import Connection, embedded_redis, percentiles, request, start_game
from tests.support.receivers import LOOPBACK, SECRET
from tests.support.servers import Gunicorn, Launcher, Worker

GAMES, HANGING, SECONDS = 200, 50, 30


def moment(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


class Endpoint:
    """A random bot. It notes how long after the last move each turn reached it."""

    def __init__(self) -> None:
        self.delays: list[float] = []
        self.games: set[str] = set()

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            head = await reader.readuntil(b"\r\n\r\n")
            size = int(head.partition(b"Length: ")[2].partition(b"\r")[0])
            delivery = orjson.loads(await reader.readexactly(size))
            if moves := delivery["game"]["legal_moves"]:
                self.delays.append(time.time() - moment(delivery["events"][-1]["at"]))
                self.games.add(delivery["game"]["id"])
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n" + orjson.dumps(random.choice(moves or [{}])))
        writer.close()


async def hang(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError, asyncio.CancelledError):
        await reader.read()
    writer.close()


async def start_with_webhooks(connection: Connection, receiver: asyncio.Server) -> None:
    path, tokens = await start_game(connection, rounds=50)
    body = {"url": f"http://127.0.0.1:{receiver.sockets[0].getsockname()[1]}/", "secret": SECRET}
    for token in tokens:
        await connection.send(request(f"{path}/webhook", token, body).replace(b"POST", b"PUT"))


async def lateness(connection: Connection) -> float:
    """Of one clock."""
    path, _ = await start_game(connection, turn_seconds=1)
    await connection.send(request(f"{path}?wait=turn"))
    events: list[Any] = orjson.loads(await connection.send(request(f"{path}/events")))["events"]
    by_type = {event["type"]: event for event in events}
    return moment(by_type["left"]["at"]) - moment(by_type["turn_started"]["deadline"])


async def measure(port: int) -> None:
    connection, bot = await Connection.open(port), Endpoint()
    receiver = await asyncio.start_server(bot.answer, "127.0.0.1")
    late: list[float] = []

    async def time_clocks(until: float) -> None:
        own = await Connection.open(port)
        await asyncio.sleep(random.random())
        while time.monotonic() < until:
            late.append(await lateness(own))

    await start_with_webhooks(connection, receiver)
    await asyncio.sleep(3)
    print(f"  one game alone, from a move to its delivery: {percentiles(bot.delays[1:])}")
    for _ in range(GAMES):
        await start_with_webhooks(connection, receiver)
    for _ in range(HANGING):
        await start_with_webhooks(connection, await asyncio.start_server(hang, "127.0.0.1"))
    bot.delays.clear()
    bot.games.clear()
    began = time.monotonic()
    await asyncio.gather(*(time_clocks(began + SECONDS) for _ in range(10)))
    rate = len(bot.delays) / (time.monotonic() - began)
    print(f"  {len(bot.games)} games beside {HANGING} that hang: {rate:.0f} moves a second")
    print(f"    from a move to its delivery: {percentiles(bot.delays)}")
    print(f"    {len(late)} clocks: {percentiles(late)} late, worst {1000 * max(late):.0f} ms")


def main() -> None:
    with Launcher() as launch:
        redis = embedded_redis(launch)
        server = launch(Gunicorn, redis.url, **LOOPBACK)
        launch(Worker, redis.url, **LOOPBACK)
        time.sleep(3)
        asyncio.run(measure(server.port))
