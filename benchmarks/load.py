"""What the benchmarks share: a light HTTP client, scripted games and measures of CPU time.

The client does as little as it can, so that it leaves the CPU to the servers.
"""

import asyncio
import random
import secrets
import tempfile
import time
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import psutil
import redis

from quatro.model import Game, GameHeader, GameOptions, Seat
from quatro.store import embedded, programs
from tests.support.servers import Process, eventually


class ScriptedRequest(NamedTuple):
    """An HTTP request that was built beforehand, with the seat and the round that it is for."""

    seat: int  # This chooses the connection that the request is sent on.
    round: int
    request: bytes


class HttpConnection:
    """A keep-alive HTTP connection to a server on loopback."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    @staticmethod
    async def open(port: int, source: str = "127.0.0.1") -> "HttpConnection":
        """Connect to the port on 127.0.0.1, from the loopback address `source`."""
        local = None if source == "127.0.0.1" else (source, 0)
        return HttpConnection(
            *await asyncio.open_connection("127.0.0.1", port, limit=2**20, local_addr=local)
        )

    async def send(self, request: bytes) -> bytes:
        """Send a request and return the response's body. Raise RuntimeError unless it is a 2xx."""
        self.writer.write(request)
        head = await self.reader.readuntil(b"\r\n\r\n")
        body = await self.reader.readexactly(
            int(head.partition(b"Length: ")[2].partition(b"\r")[0])
        )
        if head[9:10] != b"2":
            raise RuntimeError(body)
        return body


def build_request(path: str, token: str | None = None, body: object = None) -> bytes:
    """Return the bytes of an HTTP request like the one that the SDK would send.

    It is a GET. With a body, it is a POST and has an idempotency key.
    """
    lines = [
        f"{'GET' if body is None else 'POST'} {path} HTTP/1.1",
        "Host: localhost",
        "Accept: */*",
    ]
    lines += [f"Authorization: Bearer {token}"] * bool(token)
    content = b"" if body is None else orjson.dumps(body)
    if content:
        lines += ["Content-Type: application/json", f"Content-Length: {len(content)}"]
        lines += [f"Idempotency-Key: {secrets.token_urlsafe(24)}"]
    return "\r\n".join([*lines, "", ""]).encode() + content


async def start_game(connection: HttpConnection, **options: Any) -> tuple[str, list[str]]:
    """Create a two-player game and fill its seats. Return its path and the two seats' tokens."""
    host = orjson.loads(await connection.send(build_request("/v1/games", body=options)))
    path = f"/v1/games/{host['game']['id']}"
    guest = orjson.loads(await connection.send(build_request(f"{path}/seats", body={})))
    return path, [host["token"], guest["token"]]


async def script_games(port: int, count: int, rounds: int = 1) -> list[list[ScriptedRequest]]:
    """Start `count` seeded games, and return for each the requests that would play it to its end.

    The moves are random legal ones, worked out here from each game's seed. None is sent yet.
    """
    connection, games = await HttpConnection.open(port), []
    for _ in range(count):
        seed = secrets.token_hex(32)
        path, tokens = await start_game(connection, seed=seed, rounds=rounds)
        header = GameHeader(
            options=GameOptions(rounds=rounds), seats=(Seat(name=""),) * 2, seed=seed
        )
        game = Game.open("", header, now=0)
        games.append(script := list[ScriptedRequest]())
        while game.match and (seat := game.turn) is not None:
            body = (move := random.choice(game.match.round.legal_moves())).to_dict()
            script.append(
                ScriptedRequest(
                    seat,
                    game.match.round_number,
                    build_request(f"{path}/moves/{body['type']}", tokens[seat], body),
                )
            )
            game.play(seat, move, 0)
    connection.writer.close()
    return games


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    """Return the total CPU time that the processes have used since they started."""
    # This is Linux's id for a process's CPU clock, which counts nanoseconds. /proc counts ticks.
    return sum(time.clock_gettime(~process.pid << 3 | 2) for process in processes)


async def cpu_per_request(
    ports: Sequence[int],
    processes: list[psutil.Process],
    games: Sequence[Sequence[ScriptedRequest]],
    at_once: int = 16,
) -> float:
    """Send the games' requests, and return the processes' CPU microseconds for each request.

    `at_once` games are played at a time, and each of their seats has its own connection.
    """
    unplayed = list(games)
    connection_pairs = [
        [await HttpConnection.open(ports[seat % len(ports)]) for seat in (0, 1)]
        for _ in range(at_once)
    ]

    async def send_scripts(seats: list[HttpConnection]) -> None:
        """Take unplayed games one at a time, and send their requests on these connections."""
        while unplayed:
            for scripted in unplayed.pop():
                await seats[scripted.seat].send(scripted.request)

    before = cpu_seconds(processes)
    await asyncio.gather(*map(send_scripts, connection_pairs))
    spent = cpu_seconds(processes) - before
    for connection in (seat for seats in connection_pairs for seat in seats):
        connection.writer.close()
    return 1e6 * spent / sum(map(len, games))


def start_embedded_redis(launch: Any) -> Any:
    """Start a Redis with the options that `quatro serve` gives it.

    Return its process, which also has a `url` and a connected `client`.
    """
    folder = tempfile.TemporaryDirectory(prefix="quatro-")
    path = Path(folder.name, "redis.sock")
    server = launch(
        Process, embedded.command(programs.find_program().program or "", path.parent, path)
    )
    eventually(path.exists)
    server.folder, server.url = folder, f"unix://{path}"
    server.client = redis.Redis.from_url(server.url)
    return server


def to_epoch_seconds(timestamp: str) -> float:
    """Convert one of the API's timestamps to seconds since 1970."""
    return datetime.fromisoformat(timestamp).timestamp()


def percentile(samples: Sequence[float], percent: int) -> float:
    """Return the sample that `percent` per cent of the samples come before, in rising order."""
    return sorted(samples)[len(samples) * percent // 100]


def format_percentiles(seconds: Sequence[float]) -> str:
    """Return the median and the 99th percentile as text, such as "p50 3.2 ms, p99 5.5 ms"."""
    return ", ".join(f"p{p} {1000 * percentile(seconds, p):.1f} ms" for p in (50, 99))
