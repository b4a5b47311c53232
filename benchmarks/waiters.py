"""one worker with the shipped settings, holding as many idle clients as it allows"""

import asyncio
import resource
import time
from typing import Any

from benchmarks import relay
from benchmarks.load import Connection, embedded_redis, percentiles, request, start_game
from quatro.settings import Settings
from tests.support.servers import Gunicorn, Launcher

MOST = Settings().max_waiters


async def ended_cleanly(connection: Connection) -> bool:
    try:
        answer = await connection.reader.read()
    except ConnectionError:
        return False
    return answer.startswith(b"HTTP/1.1 200") and answer.endswith((b"}\n", b"\r\n0\r\n\r\n"))


async def measure(launch: Any, suffix: str) -> None:
    redis = embedded_redis(launch)
    server = launch(Gunicorn, redis.url, rate_limit="on")
    control = await Connection.open(server.port)
    games = [await start_game(control, first_seat=0) for _ in range(1000)]
    held: list[Connection] = []

    async def hold(count: int) -> None:
        while len(held) < count:
            path, tokens = games[len(held) % len(games)]
            held.append(await Connection.open(server.port))
            held[-1].writer.write(request(path + suffix, tokens[1]))
            if len(held) % 50 == 0:
                await control.send(request("/readyz"))
        while b"quatro_waiters %d.0" % count not in await control.send(request("/metrics")):
            await asyncio.sleep(0.1)

    await hold(MOST - 2)
    duel = await relay.measure(server.port, relay.Duel.by_waiting, rounds=20)
    await hold(MOST)
    checks, until = [], time.monotonic() + 17  # past one heartbeat
    while time.monotonic() < until:
        started = time.perf_counter()
        await control.send(request("/readyz"))
        checks.append(time.perf_counter() - started)
        await asyncio.sleep(0.02)
    control.writer.write(request(games[0][0] + suffix, games[0][1][1]))
    one_more = (await control.reader.readline()).split()[1].decode()
    megabytes = server.family()[1].memory_info().rss / 1e6
    connections = len(redis.client.client_list()) - 1
    started = time.perf_counter()
    await asyncio.to_thread(server.stop)
    exit_seconds = time.perf_counter() - started
    released = sum([await ended_cleanly(connection) for connection in held])
    print(f"  {MOST} on {suffix}: {megabytes:.0f} MB, {connections} Redis connections")
    print(f"    one more gets {one_more}")
    print(f"    /readyz {percentiles(checks)}; two bots {duel}")
    print(f"    after SIGTERM, {released} get a whole answer, and it exits in {exit_seconds:.1f} s")
    for connection in (*held, control):
        connection.writer.close()


def main() -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 3 * MOST), most))
    for suffix in ("/stream", "?wait=turn&timeout=55"):
        with Launcher() as launch:
            asyncio.run(measure(launch, suffix))
