"""Runs the jobs that fall due. Any number of workers may run, and any may be killed."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from time import monotonic
from typing import Self

from quatro.jobs import migrations
from quatro.jobs.catalogue import build_handlers
from quatro.jobs.handlers import Handlers
from quatro.jobs.watcher import Watcher
from quatro.service import Service
from quatro.store.durability import durably
from quatro.store.failures import StorageUnavailable
from quatro.store.heartbeat import BEAT_INTERVAL_MS
from quatro.store.queues import CLOCKS, GENERAL, QUEUES, Job, JobQueue

RETRY_SECONDS = 0.5
IDLE_SECONDS = 0.5  # between the signs of life of a thread that has no job

log = logging.getLogger(__name__)


class ReadyJobs:
    """One kind's due jobs. Owners take turns, so a thousand of one's delay another's by one."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._by_owner: dict[str, deque[Job]] = {}
        self._waiting: set[Job] = set()
        self._running: set[Job] = set()
        self._closed = False

    def add(self, job: Job) -> None:
        with self._changed:
            if job not in self._waiting:
                self._waiting.add(job)
                if job not in self._running:  # or two threads would only spoil each other's work
                    self._line_up(job)

    def take(self, timeout: float) -> Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._by_owner or self._closed, timeout)
            if not self._by_owner:
                return None
            owner = next(iter(self._by_owner))
            line = self._by_owner.pop(owner)
            job = line.popleft()
            if line:
                self._by_owner[owner] = line
            self._waiting.remove(job)
            self._running.add(job)
            return job

    def done(self, job: Job) -> None:
        with self._changed:
            self._running.remove(job)
            if job in self._waiting:
                self._line_up(job)

    def close(self) -> None:
        """`take` waits no more."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _line_up(self, job: Job) -> None:
        self._by_owner.setdefault(job.owner, deque()).append(job)
        self._changed.notify()


class JobWorker:
    """Each kind of job has its own threads, so a slow one holds up no other kind.

    `with JobWorker(service):` runs every queue in this process. `quatro worker` leaves the bots'
    queue to processes of their own, so that their thinking delays nothing else.
    """

    def __init__(
        self,
        service: Service,
        queues: Sequence[JobQueue] = QUEUES,
        handlers: Handlers | None = None,
    ) -> None:
        self._service = service
        self._handlers = handlers or build_handlers(service)
        kinds = [kind for kind in self._handlers.kinds if kind.queue in queues]
        self._thread_counts = {kind.name: kind.threads for kind in kinds}
        self._ready = {name: ReadyJobs() for name in self._thread_counts}
        self._watchers = {
            queue: Watcher(queue, service.schedule, service.listener, self._hand_over)
            for queue in queues
        }
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []
        self._last_turns: dict[threading.Thread, float] = {}

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        if CLOCKS in self._watchers:
            self._repeat("heartbeat", self._beat)
        if GENERAL in self._watchers:
            self._repeat("migrations", self._file_migrations)
        for queue, watcher in self._watchers.items():
            watcher.start()
            self._repeat(queue.name, watcher.watch)
        for name, count in self._thread_counts.items():
            for _ in range(count):
                self._repeat(name, partial(self._run_next, self._ready[name]))

    def stop(self) -> None:
        """Returns when the jobs under way are done."""
        self._stop.set()
        for watcher in self._watchers.values():
            watcher.stop()
        for ready in self._ready.values():
            ready.close()
        for thread in self._threads:
            thread.join()

    @property
    def alive_at(self) -> float:
        """A monotonic time, which stands still only if a thread is stuck."""
        return min(self._last_turns.copy().values())

    def _repeat(self, name: str, step: Callable[[], bool | None]) -> None:
        """In a thread, until `stop` or until `step` returns True. No failure ends it."""

        def loop() -> None:
            is_done = None
            while not is_done and not self._stop.is_set():
                self._last_turns[thread] = monotonic()
                try:
                    is_done = step()
                except StorageUnavailable as error:
                    facts = {"thread": name, "cause": error.cause}
                    log.warning("Redis is unavailable", extra={"facts": facts})
                    self._stop.wait(RETRY_SECONDS)
                except Exception:
                    log.exception("A worker's thread failed", extra={"facts": {"thread": name}})
                    self._stop.wait(RETRY_SECONDS)
            del self._last_turns[thread]

        thread = threading.Thread(target=loop, name=name, daemon=True)
        self._threads.append(thread)
        self._last_turns[thread] = monotonic()
        thread.start()

    def _beat(self) -> None:
        self._service.heartbeat.beat_for_worker()
        self._stop.wait(BEAT_INTERVAL_MS / 1000)

    def _file_migrations(self) -> bool:
        migrations.schedule_if_unfinished(self._service)
        return True

    def _hand_over(self, job: Job) -> None:
        if ready := self._ready.get(job.kind_name):
            ready.add(job)

    def _run_next(self, ready: ReadyJobs) -> None:
        if (job := ready.take(IDLE_SECONDS)) is None:
            return
        try:
            if lease := self._service.schedule.lease(job):
                with durably():  # so that nothing is built on what a failover may take back
                    self._handlers.run(lease)
        finally:
            ready.done(job)
            self._watchers[job.queue].tried(job)
