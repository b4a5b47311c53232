"""Many games on many cores, given back in their order."""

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

BATCH_SECONDS = 0.05  # of games in one message: fewer would cost more to send than to play
MOST_BATCH = 100
MOST_AHEAD = 100  # batches that are done while an earlier one is not
PARTING_SECONDS = 10


class RefereeLost(Exception):
    pass


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_games(
    plan: ArenaConfig, fixtures: Iterable[ScheduledGame], jobs: int
) -> Generator[PlayedGame, None, None]:
    """Close it to stop early. Raises CannotStart or RefereeLost."""
    plan = replace(plan, has_spare_cores=all_cores() >= 2 * jobs)
    with closing(Referee(plan)) as referee:
        if jobs == 1:
            referee.start()
            yield from map(referee.play, fixtures)
            return
    workers: list[_Worker] = []
    try:
        workers += (_Worker(plan) for _ in range(jobs))
        yield from _share_out(iter(fixtures), workers)
    finally:
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.wait()


def _share_out(fixtures: Iterator[ScheduledGame], workers: list["_Worker"]) -> Iterator[PlayedGame]:
    order: deque[list[PlayedGame]] = deque()  # a batch is empty until it is back
    most_batches = MOST_AHEAD + 2 * len(workers)
    while True:
        for depth in (1, 2):  # one to play, and the next at hand
            for worker in workers:
                has_room = len(worker.pending) < depth and len(order) < most_batches
                if has_room and (batch := list(islice(fixtures, worker.batch_size))):
                    order.append(worker.give(batch))
        if not order:
            return
        busy = {worker.connection: worker for worker in workers if worker.pending}
        for connection in wait(list(busy)):
            assert isinstance(connection, Connection)
            busy[connection].collect()
        while order and order[0]:
            yield from order.popleft()


class _Worker:
    """A process with a Referee."""

    def __init__(self, plan: ArenaConfig) -> None:
        context = get_context("spawn")
        self.connection, its_end = context.Pipe()
        self.pending: deque[list[PlayedGame]] = deque()
        self.batch_size = 1
        self._process = context.Process(target=_referee, args=(plan, its_end), daemon=True)
        before = signal.signal(signal.SIGINT, signal.SIG_IGN)  # which it inherits
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, before)
        its_end.close()

    def give(self, batch: list[ScheduledGame]) -> list[PlayedGame]:
        with suppress(OSError):  # `collect` will say why
            self.connection.send(batch)
        self.pending.append([])
        return self.pending[-1]

    def collect(self) -> None:
        try:
            reply = self.connection.recv()
        except (EOFError, OSError):
            raise RefereeLost("One of the arena's own processes was killed") from None
        if isinstance(reply, CannotStart):
            raise reply
        games, seconds = reply
        self.pending.popleft().extend(games)
        fitting = int(BATCH_SECONDS * len(games) / seconds)
        self.batch_size = max(1, min(fitting, 2 * len(games), MOST_BATCH))

    def stop(self) -> None:
        self.connection.close()
        if self.pending:
            self._process.terminate()

    def wait(self) -> None:
        self._process.join(PARTING_SECONDS)
        self._process.kill()


def _referee(plan: ArenaConfig, connection: Connection) -> None:
    logging.basicConfig(format="%(message)s")
    threading.Thread(target=_follow_parent, daemon=True).start()
    signal.signal(signal.SIGTERM, _leave)
    with closing(Referee(plan)) as referee, suppress(EOFError, ConnectionError):
        try:
            referee.start()
            while True:
                batch, began = connection.recv(), time.monotonic()
                games = [*map(referee.play, batch)]
                connection.send((games, time.monotonic() - began))
        except CannotStart as error:
            connection.send(error)
            while True:  # to close with a batch unread could lose that message
                connection.recv()
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _leave(*_: object) -> None:
    raise SystemExit


def _follow_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
