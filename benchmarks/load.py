"""Real games worked out beforehand, and a client light enough to leave the CPU to the servers."""

import asyncio
import random
import secrets
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import psutil
import redis

from quatro.model import Game, GameHeader, GameOptions, Seat
from quatro.store import embedded, programs
from tests.support.servers import Process, eventually


class Step(NamedTuple):
    seat: int
    round: int
    request: bytes


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    @staticmethod
    async def open(port: int, source: str = "127.0.0.1") -> "Connection":
        local = None if source == "127.0.0.1" else (source, 0)
        return Connection(
            *await asyncio.open_connection("127.0.0.1", port, limit=2**20, local_addr=local)
        )

    async def send(self, request: bytes) -> bytes:
        self.writer.write(request)
        head = await self.reader.readuntil(b"\r\n\r\n")
        body = await self.reader.readexactly(
            int(head.partition(b"Length: ")[2].partition(b"\r")[0])
        )
        if head[9:10] != b"2":
            raise RuntimeError(body)
        return body


def request(path: str, token: str | None = None, body: object = None) -> bytes:
    """As the SDK would send it. With a body, it is a POST and has an idempotency key."""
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


async def start_game(connection: Connection, **options: Any) -> tuple[str, list[str]]:
    host = orjson.loads(await connection.send(request("/v1/games", body=options)))
    path = f"/v1/games/{host['game']['id']}"
    guest = orjson.loads(await connection.send(request(f"{path}/seats", body={})))
    return path, [host["token"], guest["token"]]


async def script_games(port: int, count: int, rounds: int = 1) -> list[list[Step]]:
    """Seeded games on the server, with the random legal moves that play each to its end."""
    connection, games = await Connection.open(port), []
    for _ in range(count):
        seed = secrets.token_hex(32)
        path, tokens = await start_game(connection, seed=seed, rounds=rounds)
        header = GameHeader(
            options=GameOptions(rounds=rounds), seats=(Seat(name=""),) * 2, seed=seed
        )
        game = Game.open("", header, now=0)
        games.append(steps := list[Step]())
        while game.match and (seat := game.turn) is not None:
            body = (move := random.choice(game.match.round.legal_moves())).to_dict()
            steps.append(
                Step(
                    seat,
                    game.match.round_number,
                    request(f"{path}/moves/{body['type']}", tokens[seat], body),
                )
            )
            game.play(seat, move, 0)
    connection.writer.close()
    return games


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    # Each process's own CPU clock, which counts nanoseconds where /proc counts ticks.
    return sum(time.clock_gettime(~process.pid << 3 | 2) for process in processes)


async def cost(
    ports: Sequence[int],
    processes: list[psutil.Process],
    games: Sequence[Sequence[Step]],
    at_once: int = 16,
) -> float:
    """Microseconds of the processes' CPU for each move. Every seat has its own connection."""
    waiting = list(games)
    connection_pairs = [
        [await Connection.open(ports[seat % len(ports)]) for seat in (0, 1)] for _ in range(at_once)
    ]

    async def play(seats: list[Connection]) -> None:
        while waiting:
            for step in waiting.pop():
                await seats[step.seat].send(step.request)

    before = cpu_seconds(processes)
    await asyncio.gather(*map(play, connection_pairs))
    spent = cpu_seconds(processes) - before
    for connection in (seat for seats in connection_pairs for seat in seats):
        connection.writer.close()
    return 1e6 * spent / sum(map(len, games))


def embedded_redis(launch: Any) -> Any:
    """With the options that `quatro serve` gives it."""
    folder = tempfile.TemporaryDirectory(prefix="quatro-")
    path = Path(folder.name, "redis.sock")
    server = launch(
        Process, embedded.command(programs.find_program().program or "", path.parent, path)
    )
    eventually(path.exists)
    server.folder, server.url = folder, f"unix://{path}"
    server.client = redis.Redis.from_url(server.url)
    return server


def percentiles(seconds: list[float]) -> str:
    ordered = sorted(seconds)
    return ", ".join(f"p{p} {1000 * ordered[len(ordered) * p // 100]:.1f} ms" for p in (50, 99))
