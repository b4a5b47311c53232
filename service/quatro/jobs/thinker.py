"""A process that moves for the service's bots, so that their thinking delays nothing else."""

import os
import signal
import threading
from collections import deque
from queue import Empty, SimpleQueue
from time import monotonic

from quatro import logs
from quatro.bots import STRATEGIES
from quatro.games import chores as jobs
from quatro.games.repository import GameRepository
from quatro.jobs.worker import surviving
from quatro.settings import Settings
from quatro.store import keys, topology
from quatro.store.jobs import JobStore
from quatro.store.listener import Listener
from quatro.table import view

LEASE_MILLISECONDS = 3000
LOOK_SECONDS = 1.0  # for jobs whose announcement was missed, or whose taker died


class FairQueue:
    """Jobs by client. Clients take turns, so a thousand games of one delay another by one move."""

    def __init__(self) -> None:
        self._by_client: dict[str, deque[str]] = {}
        self._queued: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._queued)

    def add(self, job: str) -> None:
        if job not in self._queued:
            self._queued.add(job)
            self._by_client.setdefault(job.partition(" ")[2], deque()).append(job)

    def pop(self) -> str:
        client = next(iter(self._by_client))
        waiting = self._by_client.pop(client)
        job = waiting.popleft()
        self._queued.remove(job)
        if waiting:
            self._by_client[client] = waiting
        return job


def think(tables: GameRepository, job: str) -> None:
    for _ in range(3):
        draft = jobs.take(tables, "bots", job)
        if draft is None:
            return
        table = draft.table
        if level := table.bot_to_move:
            sight, random = view.sight(table, tables.log(table, table.round_version - 1))
            table.play(sight.seat, STRATEGIES[level](sight, random), tables.clock.now())
        if jobs.settle(tables, draft, "bots"):
            return


def run(settings: Settings, stop: threading.Event) -> None:
    link = topology.connect(settings)
    tables, store, queue = GameRepository(link, settings), JobStore(link), FairQueue()
    announced: SimpleQueue[bytes | None] = SimpleQueue()
    Listener(link).add(keys.BOTS_CHANNEL, announced.put)
    look_at, parent = 0.0, os.getppid()
    while not stop.is_set() and os.getppid() == parent:
        with surviving("bots", stop):
            try:
                while True:
                    message = announced.get(block=not queue and monotonic() < look_at, timeout=0.2)
                    if message is None:
                        look_at = 0
                    else:
                        queue.add(message.decode())
            except Empty:
                pass
            if monotonic() >= look_at:
                look_at = monotonic() + LOOK_SECONDS
                for job in store.due("bots", tables.clock.now()):
                    queue.add(job)
            if queue:
                job, now = queue.pop(), tables.clock.now()
                # Servers' clocks can differ by a few milliseconds, and a new job is due at once.
                if store.lease("bots", job, now + 100, now + LEASE_MILLISECONDS):
                    think(tables, job)


def main() -> None:
    settings = Settings.from_env()
    logs.configure(settings.log_level)
    os.nice(5)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    run(settings, threading.Event())  # a signal may end it at any moment: its job comes round again


if __name__ == "__main__":
    main()
