"""Finding a queue's jobs as they fall due, without polling it.

A watcher remembers when each bucket next has a job due, and reads the bucket only then.
Announcements bring those times forward. They are only hints: every bucket is also read now and
then, and all of them at once whenever one may have been missed.
"""

from collections.abc import Callable
from queue import Empty, SimpleQueue
from time import monotonic

from quatro.store import keys
from quatro.store.listener import Listener
from quatro.store.queues import Job, JobQueue, JobSchedule, ScheduledJob

REREAD_SECONDS = 15  # between two reads of a bucket that nothing calls for
AFTER_TRY_SECONDS = 0.2  # soon enough for the shortest clock, and many tries share one read
MAX_JOBS_PER_BUCKET = 50


class Watcher:
    def __init__(
        self,
        queue: JobQueue,
        schedule: JobSchedule,
        listener: Listener,
        on_due: Callable[[Job], None],
    ) -> None:
        """`on_due` must not block. It may get a job twice, or one that is gone."""
        self._queue = queue
        self._schedule = schedule
        self._listener = listener
        self._on_due = on_due
        # An announcement, a job that was tried, or None when announcements may have been missed.
        self._news: SimpleQueue[ScheduledJob | Job | None] = SimpleQueue()
        self._read_at = dict.fromkeys(keys.BUCKETS, 0.0)  # by the monotonic clock

    def start(self) -> None:
        self._listener.add(self._queue.channel, self._hear)

    def stop(self) -> None:
        self._listener.remove(self._queue.channel, self._hear)
        self._news.put(Job(self._queue, ""))  # to end a wait

    def tried(self, job: Job) -> None:
        """Any thread may call this. A lease is not announced, so its end has to be read."""
        self._news.put(job)

    def watch(self) -> None:
        """Waits until there is news or a bucket to read, and hands on what is due."""
        try:
            self._take_news()
            if buckets := [each for each, at in self._read_at.items() if at <= monotonic()]:
                self._read(buckets)
        except Exception:
            self._read_all_soon()  # a failover can bring back jobs, and lose announcements
            raise

    def _hear(self, message: bytes | None) -> None:
        if message is None:
            self._news.put(None)
        elif filed := ScheduledJob.from_announcement(self._queue, message):
            if self._queue.is_immediate:
                self._on_due(filed.job)  # a player is waiting, so it skips the watcher's thread
            else:
                self._news.put(filed)

    def _take_news(self) -> None:
        try:
            first = self._news.get(timeout=max(0, min(self._read_at.values()) - monotonic()))
        except Empty:
            return
        for news in [first, *(self._news.get() for _ in range(self._news.qsize()))]:
            if news is None:
                self._read_all_soon()
            elif isinstance(news, Job):
                self._read_within(news.bucket, AFTER_TRY_SECONDS)
            else:
                self._expect(news)

    def _read(self, buckets: list[str]) -> None:
        started = monotonic()
        found = self._schedule.find(
            self._queue,
            buckets,
            until=self._schedule.clock.now() + int(2000 * REREAD_SECONDS),
            max_per_bucket=MAX_JOBS_PER_BUCKET,
        )
        for bucket in buckets:
            # Each has its own moment in the period, so that the reads are spread evenly.
            moment = REREAD_SECONDS * int(bucket, 16) / len(keys.BUCKETS)
            self._read_at[bucket] = started + (moment - started) % REREAD_SECONDS
        for filed in found:
            self._expect(filed)

    def _expect(self, filed: ScheduledJob) -> None:
        wait = filed.due - self._schedule.clock.now()
        if wait > 0:
            self._read_within(filed.job.bucket, wait / 1000)
        else:
            self._on_due(filed.job)

    def _read_within(self, bucket: str, seconds: float) -> None:
        if bucket in self._read_at:
            self._read_at[bucket] = min(self._read_at[bucket], monotonic() + seconds)

    def _read_all_soon(self) -> None:
        self._read_at = dict.fromkeys(keys.BUCKETS, 0.0)
