"""Measure one web worker, with the shipped settings, holding as many waiters as it allows."""

import asyncio
import resource
import time
from typing import Any

from benchmarks import relay
from benchmarks.load import (
    HttpConnection,
    build_request,
    format_percentiles,
    start_embedded_redis,
    start_game,
)
from quatro.settings import Settings
from tests.support.servers import Gunicorn, Launcher

MAX_WAITERS = Settings().max_waiters


async def ended_cleanly(connection: HttpConnection) -> bool:
    """Read the connection to its end, and return True if it carried a complete 200 response."""
    try:
        answer = await connection.reader.read()
    except ConnectionError:
        return False
    return answer.startswith(b"HTTP/1.1 200") and answer.endswith((b"}\n", b"\r\n0\r\n\r\n"))


async def measure_waiters(launch: Any, suffix: str) -> None:
    """Fill a web worker with waiters, and print its memory, its promptness and how it stops.

    Each waiter requests a game's path with `suffix` added, which makes it a stream or a long poll.
    """
    redis = start_embedded_redis(launch)
    server = launch(Gunicorn, redis.url, rate_limit="on")
    control = await HttpConnection.open(server.port)
    games = [await start_game(control, first_seat=0) for _ in range(1000)]
    held: list[HttpConnection] = []

    async def open_waiters(count: int) -> None:
        """Open connections until `count` are waiting, and the server's metrics say so."""
        while len(held) < count:
            path, tokens = games[len(held) % len(games)]
            held.append(await HttpConnection.open(server.port))
            held[-1].writer.write(build_request(path + suffix, tokens[1]))
            if len(held) % 50 == 0:
                await control.send(build_request("/readyz"))
        while b"quatro_waiters %d.0" % count not in await control.send(build_request("/metrics")):
            await asyncio.sleep(0.1)

    await open_waiters(MAX_WAITERS - 2)
    relay_figures = await relay.measure_relay(
        server.port, relay.TimedGame.play_by_waiting, rounds=20
    )
    await open_waiters(MAX_WAITERS)
    probe_seconds, until = [], time.monotonic() + 17  # This outlasts one heartbeat of a stream.
    while time.monotonic() < until:
        started = time.perf_counter()
        await control.send(build_request("/readyz"))
        probe_seconds.append(time.perf_counter() - started)
        await asyncio.sleep(0.02)
    control.writer.write(build_request(games[0][0] + suffix, games[0][1][1]))
    one_more = (await control.reader.readline()).split()[1].decode()
    megabytes = server.family()[1].memory_info().rss / 1e6
    connections = len(redis.client.client_list()) - 1
    started = time.perf_counter()
    await asyncio.to_thread(server.stop)
    exit_seconds = time.perf_counter() - started
    released = sum([await ended_cleanly(connection) for connection in held])
    print(f"  {MAX_WAITERS} on {suffix}: {megabytes:.0f} MB, {connections} Redis connections")
    print(f"    one more gets {one_more}")
    print(f"    /readyz {format_percentiles(probe_seconds)}; two bots {relay_figures}")
    print(f"    after SIGTERM, {released} get a whole answer, and it exits in {exit_seconds:.1f} s")
    for connection in (*held, control):
        connection.writer.close()


def main() -> None:
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard_limit, 3 * MAX_WAITERS), hard_limit))
    for suffix in ("/stream", "?wait=turn&timeout=55"):
        with Launcher() as launch:
            asyncio.run(measure_waiters(launch, suffix))
