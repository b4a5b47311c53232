"""Measure one job worker with 200 games of endpoint bots, beside 50 whose receivers hang."""

import asyncio
import random
import time
from contextlib import suppress

import orjson

from benchmarks.load import (
    HttpConnection,
    build_request,
    format_percentiles,
    start_embedded_redis,
    start_game,
    to_epoch_seconds,
)
from tests.support.receivers import LOOPBACK, SECRET
from tests.support.servers import Gunicorn, Launcher, Worker

GAMES, HANGING_GAMES, RUN_SECONDS = 200, 50, 30


class EndpointBot:
    """A random bot behind a webhook, which records how long each turn took to reach it."""

    def __init__(self) -> None:
        self.delays: list[float] = []
        self.games: set[str] = set()

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Read one delivery. If it asks for a move, record its delay and send a random move."""
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            head = await reader.readuntil(b"\r\n\r\n")
            size = int(head.partition(b"Length: ")[2].partition(b"\r")[0])
            delivery = orjson.loads(await reader.readexactly(size))
            if moves := delivery["game"]["legal_moves"]:
                self.delays.append(time.time() - to_epoch_seconds(delivery["events"][-1]["at"]))
                self.games.add(delivery["game"]["id"])
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n" + orjson.dumps(random.choice(moves or [{}])))
        writer.close()


async def never_answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Read from the connection until the sender gives up, without replying."""
    with suppress(OSError, asyncio.CancelledError):
        await reader.read()
    writer.close()


async def start_with_webhooks(connection: HttpConnection, receiver: asyncio.Server) -> None:
    """Start a 50-round game in which both seats' webhooks point at the receiver."""
    path, tokens = await start_game(connection, rounds=50)
    body = {"url": f"http://127.0.0.1:{receiver.sockets[0].getsockname()[1]}/", "secret": SECRET}
    for token in tokens:
        await connection.send(
            build_request(f"{path}/webhook", token, body).replace(b"POST", b"PUT")
        )


async def time_one_clock(connection: HttpConnection) -> float:
    """Let a new game's 1-second clock run out, and return how many seconds late it fired."""
    path, _ = await start_game(connection, turn_seconds=1)
    await connection.send(build_request(f"{path}?wait=turn"))
    page = orjson.loads(await connection.send(build_request(f"{path}/events")))
    by_type = {event["type"]: event for event in page["events"]}
    fired_at, deadline = by_type["left"]["at"], by_type["turn_started"]["deadline"]
    return to_epoch_seconds(fired_at) - to_epoch_seconds(deadline)


async def measure_webhooks(port: int) -> None:
    """Print the delay of deliveries with one game and with many, and how late clocks then fire."""
    connection, bot = await HttpConnection.open(port), EndpointBot()
    receiver = await asyncio.start_server(bot.answer, "127.0.0.1")
    late: list[float] = []

    async def time_clocks(until: float) -> None:
        """Time one clock after another, until the monotonic time `until`."""
        clock_connection = await HttpConnection.open(port)
        await asyncio.sleep(random.random())
        while time.monotonic() < until:
            late.append(await time_one_clock(clock_connection))

    await start_with_webhooks(connection, receiver)
    await asyncio.sleep(3)
    print(f"  one game alone, from a move to its delivery: {format_percentiles(bot.delays[1:])}")
    for _ in range(GAMES):
        await start_with_webhooks(connection, receiver)
    for _ in range(HANGING_GAMES):
        await start_with_webhooks(connection, await asyncio.start_server(never_answer, "127.0.0.1"))
    bot.delays.clear()
    bot.games.clear()
    began = time.monotonic()
    await asyncio.gather(*(time_clocks(began + RUN_SECONDS) for _ in range(10)))
    rate = len(bot.delays) / (time.monotonic() - began)
    print(f"  {len(bot.games)} games beside {HANGING_GAMES} that hang: {rate:.0f} moves a second")
    print(f"    from a move to its delivery: {format_percentiles(bot.delays)}")
    print(
        f"    {len(late)} clocks: {format_percentiles(late)} late, worst {1000 * max(late):.0f} ms"
    )


def main() -> None:
    with Launcher() as launch:
        redis = start_embedded_redis(launch)
        server = launch(Gunicorn, redis.url, **LOOPBACK)
        launch(Worker, redis.url, **LOOPBACK)
        time.sleep(3)
        asyncio.run(measure_webhooks(server.port))
