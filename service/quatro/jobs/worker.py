"""The job worker runs the jobs that fall due. Any number may run, and any may be killed."""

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
from quatro.jobs.watcher import QueueWatcher
from quatro.service import Service
from quatro.store.durability import durably
from quatro.store.failures import StorageUnavailable
from quatro.store.heartbeat import BEAT_INTERVAL_MS
from quatro.store.queues import CLOCKS, GENERAL, QUEUES, Job, JobKind, JobQueue

RETRY_SECONDS = 0.5
IDLE_SECONDS = 0.5  # A thread with no job shows this often that it is alive.
BULK_SECONDS = 0.025  # A kind with a bulk handler takes as many jobs as it can do in this time.
MAX_BULK_JOBS = 100

log = logging.getLogger(__name__)


class ReadyJobs:
    """A thread-safe queue of the due jobs of one kind.

    The jobs' owners take turns, so a thousand jobs of one owner delay another owner's by only one.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._by_owner: dict[str, deque[Job]] = {}
        self._waiting: set[Job] = set()
        self._running: set[Job] = set()
        self._closed = False

    def add(self, job: Job) -> None:
        """Queue a job unless it is already waiting. A running job is queued once it is done."""
        with self._changed:
            if job not in self._waiting:
                self._waiting.add(job)
                # Two threads on one job would only spoil each other's work.
                if job not in self._running:
                    self._enqueue(job)

    def take(self, timeout: float, limit: int = 1) -> list[Job]:
        """Take up to `limit` jobs, each the next owner's oldest, and mark them as running.

        Returns none if none comes within `timeout` seconds, or if the queue is closed and empty.
        """
        jobs: list[Job] = []
        with self._changed:
            self._changed.wait_for(lambda: self._by_owner or self._closed, timeout)
            while self._by_owner and len(jobs) < limit:
                owner = next(iter(self._by_owner))
                owner_jobs = self._by_owner.pop(owner)
                jobs.append(owner_jobs.popleft())
                if owner_jobs:
                    self._by_owner[owner] = owner_jobs
            self._waiting.difference_update(jobs)
            self._running.update(jobs)
        return jobs

    def done(self, job: Job) -> None:
        """Mark a job as no longer running, and queue it again if it was added meanwhile."""
        with self._changed:
            self._running.remove(job)
            if job in self._waiting:
                self._enqueue(job)

    def close(self) -> None:
        """Wake every thread that is waiting in `take`, and stop later calls from waiting."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _enqueue(self, job: Job) -> None:
        """Add a job to its owner's line, and wake one thread. The caller must hold the lock."""
        self._by_owner.setdefault(job.owner, deque()).append(job)
        self._changed.notify()


class JobWorker:
    """Watches job queues, and runs their due jobs in threads.

    Each kind of job has its own threads, so a slow kind holds up no other. `with
    JobWorker(service):` runs every queue in this process. `quatro worker` leaves the bots' queue to
    separate processes, so that the bots' thinking delays nothing else.
    """

    def __init__(
        self,
        service: Service,
        queues: Sequence[JobQueue] = QUEUES,
        handlers: Handlers | None = None,
    ) -> None:
        self._service = service
        self._handlers = handlers or build_handlers(service)
        self._kinds = [kind for kind in self._handlers.kinds if kind.queue in queues]
        self._ready = {(kind.queue, kind.name): ReadyJobs() for kind in self._kinds}
        self._watchers = {
            queue: QueueWatcher(queue, service.schedule, service.listener, self._add_ready_job)
            for queue in queues
        }
        self._bulk_sizes = dict.fromkeys(self._handlers.in_bulk, 1)
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []
        self._last_active: dict[threading.Thread, float] = {}

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """Start the threads that watch the queues and run their jobs.

        The worker of the clocks' queue also beats the heartbeat, and the worker of the general
        queue schedules any unfinished migrations.
        """
        if CLOCKS in self._watchers:
            self._start_loop("heartbeat", self._beat)
        if GENERAL in self._watchers:
            self._start_loop("migrations", self._schedule_migrations)
        for queue, watcher in self._watchers.items():
            watcher.start()
            self._start_loop(queue.name, watcher.watch)
        for kind in self._kinds:
            for _ in range(kind.threads):
                self._start_loop(kind.name, partial(self._run_next, kind))

    def stop(self) -> None:
        """Stop every thread, and return once the jobs under way are done."""
        self._stop.set()
        for watcher in self._watchers.values():
            watcher.stop()
        for ready in self._ready.values():
            ready.close()
        for thread in self._threads:
            thread.join()

    @property
    def alive_at(self) -> float:
        """Return the monotonic time of the last sign of life from the longest-silent thread.

        This time stands still only if a thread is stuck.
        """
        return min(self._last_active.copy().values())

    def _start_loop(self, name: str, step: Callable[[], bool | None]) -> None:
        """Start a thread that calls `step` repeatedly, until it returns True or the worker stops.

        An exception does not end the loop. It is logged, and `step` is called again after a pause.
        """

        def loop() -> None:
            is_done = None
            while not is_done and not self._stop.is_set():
                self._last_active[thread] = monotonic()
                try:
                    is_done = step()
                except StorageUnavailable as error:
                    facts = {"thread": name, "cause": error.cause}
                    log.warning("Redis is unavailable", extra={"facts": facts})
                    self._stop.wait(RETRY_SECONDS)
                except Exception:
                    log.exception("A worker's thread failed", extra={"facts": {"thread": name}})
                    self._stop.wait(RETRY_SECONDS)
            del self._last_active[thread]

        thread = threading.Thread(target=loop, name=name, daemon=True)
        self._threads.append(thread)
        self._last_active[thread] = monotonic()
        thread.start()

    def _beat(self) -> None:
        """Write one heartbeat to Redis, and sleep until the next is due."""
        self._service.heartbeat.beat_for_worker()
        self._stop.wait(BEAT_INTERVAL_MS / 1000)

    def _schedule_migrations(self) -> bool:
        """Schedule any unfinished migrations, and return True to end this thread's loop."""
        migrations.schedule_if_unfinished(self._service)
        return True

    def _add_ready_job(self, job: Job) -> None:
        """Queue a due job for the threads of its kind, unless its queue has no such kind."""
        if ready := self._ready.get((job.queue, job.kind_name)):
            ready.add(job)

    def _run_next(self, kind: JobKind) -> None:
        """Wait briefly for ready jobs of one kind, and run those that this worker can lease."""
        ready = self._ready[kind.queue, kind.name]
        if not (jobs := ready.take(IDLE_SECONDS, limit=self._bulk_sizes.get(kind, 1))):
            return
        started = monotonic()
        try:
            leases = self._service.schedule.lease_many(jobs)
            with durably():  # Nothing may be built on a write that a failover could take back.
                self._handlers.run_many(kind, leases)
        finally:
            for job in jobs:
                ready.done(job)
                self._watchers[job.queue].note_tried(job)
        if kind in self._bulk_sizes:
            # Slow jobs are taken singly, which leaves the others to other workers.
            jobs_in_time = int(len(jobs) * BULK_SECONDS / (monotonic() - started))
            self._bulk_sizes[kind] = max(1, min(jobs_in_time, MAX_BULK_JOBS))
