"""Plays many games in parallel processes, and yields the results in the games' order."""

import logging
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection, wait

from quatro.arena.entrants import CannotStart
from quatro.arena.model import ArenaConfig, PlayedGame, ScheduledGame
from quatro.arena.referee import Referee

# A batch should take about this long. A smaller one would cost more to send than to play.
BATCH_SECONDS = 0.05
MAX_BATCH_GAMES = 100
# This many batches may be finished while an earlier one is not.
MAX_BATCHES_AHEAD = 100
EXIT_TIMEOUT_SECONDS = 10


class RefereeLost(Exception):
    """One of the arena's worker processes died."""


def cpu_count() -> int:
    """Return the number of CPU cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_games(
    config: ArenaConfig, games_to_play: Iterable[ScheduledGame], jobs: int
) -> Generator[PlayedGame, None, None]:
    """Play the games in `jobs` processes, and yield their outcomes in the order given.

    With one job, this process plays them itself. Close the generator to stop early. Raises
    CannotStart or RefereeLost.
    """
    config = replace(config, has_spare_cores=cpu_count() >= 2 * jobs)
    # With several jobs this Referee plays nothing, but making it refuses a bad name straight away.
    with closing(Referee(config)) as referee:
        if jobs == 1:
            referee.start()
            yield from map(referee.play, games_to_play)
            return
    workers: list[_RefereeProcess] = []
    try:
        workers += (_RefereeProcess(config) for _ in range(jobs))
        yield from _distribute(iter(games_to_play), workers)
    finally:
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.wait()


def _distribute(
    games_to_play: Iterator[ScheduledGame], workers: list["_RefereeProcess"]
) -> Iterator[PlayedGame]:
    """Hand the games to the workers in batches, and yield the outcomes in the original order."""
    batches: deque[list[PlayedGame]] = deque()  # A batch's list is empty until it is back.
    max_batches = MAX_BATCHES_AHEAD + 2 * len(workers)
    while True:
        # Each worker gets one batch to play, and then one to have ready.
        for depth in (1, 2):
            for worker in workers:
                has_room = len(worker.pending) < depth and len(batches) < max_batches
                if has_room and (batch := list(islice(games_to_play, worker.batch_size))):
                    batches.append(worker.submit(batch))
        if not batches:
            return
        busy = {worker.connection: worker for worker in workers if worker.pending}
        for connection in wait(list(busy)):
            assert isinstance(connection, Connection)
            busy[connection].collect()
        while batches and batches[0]:
            yield from batches.popleft()


class _RefereeProcess:
    """The parent's handle on a child process in which a Referee plays batches of games."""

    def __init__(self, config: ArenaConfig) -> None:
        context = get_context("spawn")
        self.connection, child_end = context.Pipe()
        self.pending: deque[list[PlayedGame]] = deque()
        self.batch_size = 1
        self._process = context.Process(target=_run_worker, args=(config, child_end), daemon=True)
        # The child inherits this, so that only the parent handles Ctrl-C.
        previous_handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, previous_handler)
        child_end.close()

    def submit(self, batch: list[ScheduledGame]) -> list[PlayedGame]:
        """Send a batch to the process, and return the empty list that `collect` will fill."""
        with suppress(OSError):  # If the process has died, `collect` reports that.
            self.connection.send(batch)
        self.pending.append([])
        return self.pending[-1]

    def collect(self) -> None:
        """Receive the outcomes of the oldest pending batch, and adjust the next batch's size.

        Raises CannotStart if a bot could not start, or RefereeLost if the process has died.
        """
        try:
            reply = self.connection.recv()
        except (EOFError, OSError):
            raise RefereeLost("One of the arena's own processes was killed") from None
        if isinstance(reply, CannotStart):
            raise reply
        games, seconds = reply
        self.pending.popleft().extend(games)
        ideal_size = int(BATCH_SECONDS * len(games) / seconds)
        self.batch_size = max(1, min(ideal_size, 2 * len(games), MAX_BATCH_GAMES))

    def stop(self) -> None:
        """Tell the process to exit, and interrupt it if it still has games to play."""
        self.connection.close()
        if self.pending:
            self._process.terminate()

    def wait(self) -> None:
        """Wait for the process to exit, and kill it if that takes too long."""
        self._process.join(EXIT_TIMEOUT_SECONDS)
        self._process.kill()


def _run_worker(config: ArenaConfig, connection: Connection) -> None:
    """Run a worker process, which plays each batch and sends back its outcomes and duration."""
    logging.basicConfig(format="%(message)s")
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    signal.signal(signal.SIGTERM, _raise_system_exit)
    with closing(Referee(config)) as referee, suppress(EOFError, ConnectionError):
        try:
            referee.start()
            while True:
                batch, started_at = connection.recv(), time.monotonic()
                games = [*map(referee.play, batch)]
                connection.send((games, time.monotonic() - started_at))
        except CannotStart as error:
            connection.send(error)
            # Closing the pipe with a batch unread could lose that message.
            while True:
                connection.recv()
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _raise_system_exit(*_: object) -> None:
    """Handle SIGTERM by raising SystemExit, so that the bots are closed on the way out."""
    raise SystemExit


def _exit_with_parent() -> None:
    """Wait until the parent process ends, and then end this process at once."""
    if parent := parent_process():
        parent.join()
        os._exit(1)
