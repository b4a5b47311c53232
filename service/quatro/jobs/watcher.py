"""This module finds a queue's jobs as they fall due, without polling the queue.

A watcher remembers when each bucket next has a job due, and reads the bucket only then.
Announcements bring those times forward, but they are only hints. Every bucket is also read now and
then, and all are read at once whenever an announcement may have been missed.
"""

from collections.abc import Callable
from queue import Empty, SimpleQueue
from time import monotonic

from quatro.store import keys
from quatro.store.listener import Listener
from quatro.store.queues import (
    MAX_ANNOUNCED_MS,
    REREAD_SECONDS,
    Job,
    JobQueue,
    JobSchedule,
    ScheduledJob,
)

MAX_JOBS_PER_BUCKET = 50


class QueueWatcher:
    """Watches one job queue, and calls `on_due` with each job that falls due."""

    def __init__(
        self,
        queue: JobQueue,
        schedule: JobSchedule,
        listener: Listener,
        on_due: Callable[[Job], None],
    ) -> None:
        """Set up a watcher, which does nothing until `start` and `watch` are called.

        `on_due` must not block. It may get a job twice, or get one that no longer exists.
        """
        self._queue = queue
        self._schedule = schedule
        self._listener = listener
        self._on_due = on_due
        # Each item is an announcement, a job that was tried, or None if announcements may have been
        # missed.
        self._news: SimpleQueue[ScheduledJob | Job | None] = SimpleQueue()
        self._next_read_at = dict.fromkeys(keys.BUCKETS, 0.0)  # These are monotonic times.

    def start(self) -> None:
        """Subscribe to the queue's announcements."""
        self._listener.add(self._queue.channel, self._on_message)

    def stop(self) -> None:
        """Unsubscribe from the queue's announcements, and wake any thread that is in `watch`."""
        self._listener.remove(self._queue.channel, self._on_message)
        self._news.put(Job(self._queue, ""))  # This dummy job ends any wait in `watch`.

    def note_tried(self, job: Job) -> None:
        """Have a job's bucket read again soon, because a worker has just tried that job.

        A lease is not announced, so only a read shows when it ends. Any thread may call this.
        """
        self._news.put(job)

    def watch(self) -> None:
        """Wait until there is news or a bucket to read, and pass the due jobs to `on_due`.

        This makes one pass, so call it in a loop.
        """
        try:
            self._wait_for_news()
            if buckets := [each for each, at in self._next_read_at.items() if at <= monotonic()]:
                self._read_buckets(buckets)
        except Exception:
            self._read_all_soon()  # A failover can bring back jobs, and lose announcements.
            raise

    def _on_message(self, message: bytes | None) -> None:
        """Handle a job's announcement, or None, which means that some may have been missed."""
        if message is None:
            self._news.put(None)
        elif scheduled := ScheduledJob.from_announcement(self._queue, message):
            if self._queue.is_immediate:
                self._on_due(scheduled.job)  # A player is waiting, so skip the watcher's thread.
            else:
                self._news.put(scheduled)

    def _wait_for_news(self) -> None:
        """Block until news comes or a bucket is due to be read, and act on all the queued news."""
        try:
            first = self._news.get(timeout=max(0, min(self._next_read_at.values()) - monotonic()))
        except Empty:
            return
        for news in [first, *(self._news.get() for _ in range(self._news.qsize()))]:
            if news is None:
                self._read_all_soon()
            elif isinstance(news, Job):
                self._read_within(news.bucket, self._queue.reread_seconds)
            else:
                self._dispatch_or_wait(news)

    def _read_buckets(self, buckets: list[str]) -> None:
        """Read these buckets from Redis, dispatch their due jobs, and plan each one's next read."""
        started = monotonic()
        found = self._schedule.find(
            self._queue,
            buckets,
            until=self._schedule.clock.now() + MAX_ANNOUNCED_MS,
            max_per_bucket=MAX_JOBS_PER_BUCKET,
        )
        for bucket in buckets:
            # Each bucket has its own moment in the period, so that the reads are spread evenly.
            moment = REREAD_SECONDS * int(bucket, 16) / len(keys.BUCKETS)
            self._next_read_at[bucket] = started + (moment - started) % REREAD_SECONDS
        for scheduled in found:
            self._dispatch_or_wait(scheduled)

    def _dispatch_or_wait(self, scheduled: ScheduledJob) -> None:
        """Pass a job to `on_due` if it is due, or else plan to read its bucket when it will be."""
        wait_ms = scheduled.due - self._schedule.clock.now()
        if wait_ms > 0:
            self._read_within(scheduled.job.bucket, wait_ms / 1000)
        else:
            self._on_due(scheduled.job)

    def _read_within(self, bucket: str, seconds: float) -> None:
        """Bring the bucket's next read forward, if need be, to at most `seconds` from now."""
        if bucket in self._next_read_at:
            self._next_read_at[bucket] = min(self._next_read_at[bucket], monotonic() + seconds)

    def _read_all_soon(self) -> None:
        """Make every bucket due to be read on the next pass."""
        self._next_read_at = dict.fromkeys(keys.BUCKETS, 0.0)
