"""Compare the servers' CPU time for a move with that of boardgame.io, at one move a message.

The peer's game, server and driver are in `boardgame/`. They need Node, and npm on first use.
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.batch import (
    GAMES_IN_A_BATCH,
    WholeService,
    cost_of_a_move,
    play_in_batches,
    play_singly,
)
from benchmarks.load import HttpConnection, build_request, cpu_seconds
from benchmarks.move import compare, print_titles
from tests.support.servers import Launcher, Process, free_port

FOLDER = Path(__file__).with_name("boardgame")
AT_ONCE = 16
PAIRS = 5
# Node compiles code as it runs, so a new server's first games cost two or three times as much.
WARM_UP_GAMES = 128
POLL_SECONDS = 0.02
MAX_SECONDS = 300  # This limit only keeps a failure from hanging.


class NodeServer(Process):  # type: ignore[misc]
    """A script in `boardgame/` that listens on loopback. Its first argument is a free port."""

    def __init__(self, script: str, *arguments: object) -> None:
        self.port = free_port()
        # Outside production, boardgame.io checks after each move that the state can be serialised.
        environment = {"PATH": os.environ["PATH"], "NODE_ENV": "production"}
        super().__init__(["node", script, self.port, *arguments], environment, FOLDER)

    def ready(self) -> bool:
        """Return True once the script has said that it is listening."""
        return "Listening" in self.log


class RunningPeer(NamedTuple):
    """A boardgame.io server, and the driver that plays games on it."""

    server: NodeServer
    driver: NodeServer


def install_peer() -> None:
    """Install the peer's npm packages, unless that was done since `package.json` last changed."""
    if not (shutil.which("node") and shutil.which("npm")):
        sys.exit("The comparison with boardgame.io needs Node 18 or later, and npm")
    marker = FOLDER / "node_modules/.ready"
    if not marker.exists() or marker.stat().st_mtime < (FOLDER / "package.json").stat().st_mtime:
        command = ["npm", "install", "--loglevel=error", "--no-audit", "--no-fund"]
        subprocess.run(command, cwd=FOLDER, check=True, stdout=subprocess.DEVNULL)
        marker.touch()


def start_peer(
    launch: Any, *, in_files: bool = False, warm_up_games: int = WARM_UP_GAMES
) -> RunningPeer:
    """Start boardgame.io and its driver, and warm them up. Call it outside any event loop.

    The server keeps its matches in memory, or with `in_files` in its FlatFile store.
    """
    install_peer()
    if in_files:
        folder = tempfile.TemporaryDirectory(prefix="quatro-")
        server = launch(NodeServer, "server.js", folder.name)
        server.folder = folder  # The launcher removes it at the end.
    else:
        server = launch(NodeServer, "server.js")
    peer = RunningPeer(server, launch(NodeServer, "driver.js", server.port))
    asyncio.run(play_on_peer(peer, warm_up_games))
    return peer


async def play_on_peer(peer: RunningPeer, games: int, at_once: int = AT_ONCE) -> int:
    """Have the driver create, join and play two-player games, and return their count of moves."""
    connection = await HttpConnection.open(peer.driver.port)
    async with asyncio.timeout(MAX_SECONDS):
        moves = await connection.send(build_request(f"/?games={games}&at_once={at_once}"))
    connection.writer.close()
    return int(moves)


async def peer_cost(peer: RunningPeer, at_once: int = AT_ONCE) -> float:
    """Play `at_once` games on the peer, and return its server's CPU microseconds for a move."""
    processes = peer.server.family()
    before = cpu_seconds(processes)
    moves = await play_on_peer(peer, at_once, at_once)
    await asyncio.sleep(POLL_SECONDS)  # The server has yet to see the last players leave.
    return 1e6 * (cpu_seconds(processes) - before) / moves


def main() -> None:
    with Launcher() as launch:
        service = WholeService.start(launch)
        in_batches = partial(cost_of_a_move, service, play_in_batches, 3 * GAMES_IN_A_BATCH)
        singly = partial(cost_of_a_move, service, play_singly, AT_ONCE)
        in_memory = partial(peer_cost, start_peer(launch))
        in_files = partial(peer_cost, start_peer(launch, in_files=True))
        print_titles("boardgame.io")
        compare("In batches of 64 games, against its memory", in_batches, in_memory, PAIRS)
        compare("One move a request, against its memory", singly, in_memory, PAIRS)
        compare("One move a request, against its file store", singly, in_files, PAIRS)
