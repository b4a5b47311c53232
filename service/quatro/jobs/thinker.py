"""Takes the jobs that need a process of their own, so that their thinking delays nothing else."""

import os
import threading
from collections import deque
from functools import partial
from queue import Empty, SimpleQueue
from time import monotonic

from quatro.jobs.handlers import Handlers, surviving
from quatro.jobs.job import Job
from quatro.jobs.lanes import LANES, Lane
from quatro.jobs.schedule import Schedule
from quatro.store import keys
from quatro.store.listener import Listener

EARLY_MILLISECONDS = 100  # servers' clocks can differ a little, and a new job is due at once


class FairQueue:
    """Jobs by owner. Owners take turns, so a thousand games of one delay another by one move."""

    def __init__(self) -> None:
        self._by_owner: dict[str, deque[Job]] = {}
        self._queued: set[Job] = set()

    def __bool__(self) -> bool:
        return bool(self._queued)

    def add(self, job: Job) -> None:
        if job not in self._queued:
            self._queued.add(job)
            self._by_owner.setdefault(job.owner, deque()).append(job)

    def pop(self) -> Job:
        owner = next(iter(self._by_owner))
        waiting = self._by_owner.pop(owner)
        job = waiting.popleft()
        self._queued.remove(job)
        if waiting:
            self._by_owner[owner] = waiting
        return job


class Thinker:
    def __init__(self, schedule: Schedule, handlers: Handlers, listener: Listener) -> None:
        self._schedule = schedule
        self._handlers = handlers
        self._queue = FairQueue()
        self._announced: SimpleQueue[tuple[Lane, bytes | None]] = SimpleQueue()
        # Looking finds the jobs whose announcement was missed, or whose taker died.
        self._look_at = {lane: 0.0 for lane in LANES if lane.for_thinkers}
        for lane in self._look_at:
            listener.add(keys.jobs_channel(lane.name), partial(self._hear, lane))

    def run(self) -> None:
        """Until its parent is gone. A signal may end it at any moment: its job comes again."""
        parent, never = os.getppid(), threading.Event()
        while os.getppid() == parent:
            self._gather_announced()
            for lane, look_at in self._look_at.items():
                if monotonic() >= look_at:
                    self._look_at[lane] = monotonic() + lane.look_seconds
                    with surviving(lane, never):
                        for job in self._schedule.due(lane):
                            self._queue.add(job)
            if self._queue:
                job = self._queue.pop()
                with surviving(job.lane, never):
                    if lease := self._schedule.lease(job, EARLY_MILLISECONDS):
                        self._handlers.run(lease)

    def _hear(self, lane: Lane, message: bytes | None) -> None:
        self._announced.put((lane, message))

    def _gather_announced(self) -> None:
        while True:
            idle = not self._queue and monotonic() < min(self._look_at.values())
            try:
                lane, message = self._announced.get(block=idle, timeout=0.2)
            except Empty:
                return
            if message is None:
                self._look_at[lane] = 0
            else:
                self._queue.add(Job(lane, message.decode(errors="replace")))
