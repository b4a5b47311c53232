"""Runs the jobs that fall due. Any number of workers may run, and any may be killed."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from quatro.games import chores as jobs
from quatro.games.repository import Draft, GameRepository
from quatro.store.jobs import JobStore
from quatro.store.keys import Lane
from quatro.store.link import Link, Unavailable

Job: TypeAlias = Callable[[GameRepository, Draft, int], bool]

BEAT_SECONDS = 0.4
GAP_MILLISECONDS = 1500
LEASE_MILLISECONDS = 2000
LOOK_SECONDS: dict[Lane, float] = {"clocks": 0.15, "chores": 0.4}

log = logging.getLogger(__name__)


@contextmanager
def surviving(lane: str, stop: threading.Event) -> Iterator[None]:
    """A failed job keeps its lease, and so comes round again without holding up the others."""
    try:
        yield
    except Unavailable as error:
        log.warning("Redis is unavailable", extra={"facts": {"lane": lane, "cause": error.cause}})
        stop.wait(0.5)
    except Exception:
        log.exception("A job failed", extra={"facts": {"lane": lane}})


class Worker:
    """Each lane has its own thread, so that no clock queues behind a chore."""

    def __init__(
        self, link: Link, tables: GameRepository, chore: Job, stop: threading.Event
    ) -> None:
        self._tables = tables
        self._store = JobStore(link)
        self._jobs: dict[Lane, Job] = {"clocks": jobs.run_clock, "chores": chore}
        self._stop = stop
        self.rounds = dict.fromkeys(self._jobs, 0)  # they stand still only if a lane is stuck
        self._pulse = (0, 0)  # the last beat, and since when there has been no gap

    def start(self) -> list[threading.Thread]:
        threads = [threading.Thread(target=self._work, args=(lane,)) for lane in self._jobs]
        for thread in threads:
            thread.start()
        return threads

    def _up_since(self) -> int:
        """Beats if it is time to. Asked before each job, so that none overlooks a gap."""
        now = self._tables.clock.now()
        if now - self._pulse[0] >= BEAT_SECONDS * 1000:
            self._pulse = (now, self._store.beat(now, GAP_MILLISECONDS))
        return self._pulse[1]

    def _work(self, lane: Lane) -> None:
        while not self._stop.is_set():
            done = 0
            self.rounds[lane] += 1
            with surviving(lane, self._stop):
                if lane == "clocks":
                    self._up_since()
                for job in self._store.due(lane, self._tables.clock.now(), 16):
                    if not self._stop.is_set():
                        done += self._run(lane, job)
            if not done:
                self._stop.wait(LOOK_SECONDS[lane])

    def _run(self, lane: Lane, job: str) -> bool:
        now = self._tables.clock.now()
        if not self._store.lease(lane, job, now, now + LEASE_MILLISECONDS):
            return False
        try:
            for _ in range(5):
                draft = jobs.take(self._tables, lane, job)
                if draft is None or self._jobs[lane](self._tables, draft, self._since(lane, draft)):
                    break
        except Unavailable:
            raise
        except Exception:
            log.exception("A job failed", extra={"facts": {"lane": lane}})
        return True

    def _since(self, lane: Lane, draft: Draft) -> int:
        # A full Redis refuses the heartbeat, and expiry must go on to make room in it.
        is_expiry = lane == "chores" and draft.table.status != "waiting"
        return 0 if is_expiry else self._up_since()
