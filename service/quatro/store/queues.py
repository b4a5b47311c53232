"""Stores the job queues. Each is a sorted set in every bucket, scored by its jobs' due times.

A job's name is `SUBJECT[/KIND][ OWNER]`. Whoever schedules a job also publishes its due time and
its name on the queue's channel, so that workers need not poll.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

from quatro.store import keys
from quatro.store.clock import Clock
from quatro.store.connection import Connection, Script, ScriptCall
from quatro.store.games import IndexChange
from quatro.store.write_batch import WriteBatch

_LEASE, _RELEASE = Script("lease"), Script("release")

REREAD_SECONDS = 15  # Workers read each bucket this often, even if nothing calls for it.
# So they find a job that is due later than this without an announcement.
MAX_ANNOUNCED_MS = 2000 * REREAD_SECONDS
_BUCKETS = frozenset(keys.BUCKETS)
MAX_CLOCK_SKEW_MS = 100  # Two processes' readings of Redis's time may differ by this much.


@dataclass(frozen=True, kw_only=True, eq=False)
class JobQueue:
    """The description of one job queue."""

    name: str
    stored_as: str  # This is the queue's name in its Redis keys.
    usual_kind: str  # Jobs of this kind leave the kind out of their names.
    lease_ms: int
    is_immediate: bool = False  # Such a queue's jobs are due as soon as they are added.
    # A bucket is read again this soon after one of its jobs was tried. Many tries share that read.
    reread_seconds: float = 0.2

    def key(self, bucket: str) -> str:
        """Return the Redis key of this queue's sorted set in one bucket."""
        return keys.jobs(bucket, self.stored_as)

    @property
    def channel(self) -> str:
        """The pub/sub channel on which this queue's jobs are announced."""
        return keys.jobs_channel(self.name)


CLOCKS = JobQueue(name="clocks", stored_as="clocks", usual_kind="clock", lease_ms=2000)
BOTS = JobQueue(
    name="bots",
    stored_as="bots",
    usual_kind="bot_move",
    lease_ms=3000,
    is_immediate=True,
    reread_seconds=1,
)
GENERAL = JobQueue(name="general", stored_as="general", usual_kind="seating", lease_ms=5000)
# No one waits for these jobs, and a long stop can leave one overdue for every game.
HOUSEKEEPING = JobQueue(
    name="housekeeping", stored_as="chores", usual_kind="upkeep", lease_ms=5000, reread_seconds=1
)

QUEUES = (CLOCKS, BOTS, GENERAL, HOUSEKEEPING)


@dataclass(frozen=True, eq=False)
class JobKind:
    """A type of job, which has one handler and belongs to one queue."""

    name: str
    queue: JobQueue
    threads: int = 1  # Each worker has this many threads for this kind alone.
    has_owners: bool = False  # Owners take turns, so that no one's jobs crowd out another's.

    def job(self, subject: str, owner: str = "") -> Job:
        """Return the job of this kind for a subject, without scheduling it.

        `subject` must start with a bucket, as a game's id does.
        """
        if subject[:2] not in _BUCKETS or " " in subject or "/" in subject:
            raise ValueError("A job's subject starts with a bucket, and has no space or slash")
        name = subject if self.name == self.queue.usual_kind else f"{subject}/{self.name}"
        return Job(self.queue, f"{name} {owner}" if self.has_owners else name)


class Job(NamedTuple):
    """One job, identified by its queue and by its name, which is `SUBJECT[/KIND][ OWNER]`."""

    queue: JobQueue
    name: str

    @property
    def bucket(self) -> str:
        """The bucket that the job is stored in, which is the start of its subject."""
        return self.name[:2]

    @property
    def key(self) -> str:
        """The Redis key of the sorted set that holds the job."""
        return self.queue.key(self.bucket)

    @property
    def subject(self) -> str:
        """What the job is about, such as a game's id."""
        return self.name.partition(" ")[0].partition("/")[0]

    @property
    def kind_name(self) -> str:
        """The name of the job's kind, which is the queue's usual kind unless the name has one."""
        return self.name.partition(" ")[0].partition("/")[2] or self.queue.usual_kind

    @property
    def owner(self) -> str:
        """The client that the job is done for, or "" if its kind has no owners."""
        return self.name.partition(" ")[2]

    def index_change(self, due: int | None, *, announce: bool = True) -> IndexChange:
        """Return the index change that schedules this job at `due`, or with None removes it.

        The change must be committed in the job's own bucket.
        """
        if due is None:
            return IndexChange(self.key, self.name, "remove")
        return IndexChange(self.key, self.name, due, self.queue.channel if announce else "")


class ScheduledJob(NamedTuple):
    """A job, and the time at which it is due."""

    due: int
    job: Job

    @staticmethod
    def from_announcement(queue: JobQueue, message: bytes) -> ScheduledJob | None:
        """Parse a message from a queue's channel, or return None if it announces no job."""
        due, _, name = message.decode(errors="replace").partition(" ")
        is_valid = due.isdecimal() and name[:2] in _BUCKETS
        return ScheduledJob(int(due), Job(queue, name)) if is_valid else None


class JobSchedule:
    """Adds jobs to the queues, finds them, and leases them."""

    def __init__(self, connection: Connection, clock: Clock) -> None:
        self._connection = connection
        self.clock = clock

    def add(self, job: Job, due: int) -> None:
        """Schedule a job on its own, outside any commit. Adding it again only changes its time."""
        batch = WriteBatch()
        batch.add_index_changes([job.index_change(due)])
        batch.execute(self._connection)

    def find(
        self,
        queue: JobQueue,
        buckets: Sequence[str] = keys.BUCKETS,
        *,
        since: int = 0,
        until: int | None = None,
        max_per_bucket: int = -1,
    ) -> list[ScheduledJob]:
        """Return a queue's jobs that are due from `since` to `until`, earliest first.

        That order makes sure that games are rated in the order in which they ended.
        """
        last = "+inf" if until is None else until
        options = (since, last, "WITHSCORES", "LIMIT", 0, max_per_bucket)
        replies = self._connection.batch(
            [("ZRANGEBYSCORE", queue.key(bucket), *options) for bucket in buckets]
        )
        found = [
            ScheduledJob(int(float(due)), Job(queue, name.decode(errors="replace")))
            for reply in replies
            for name, due in zip(reply[::2], reply[1::2], strict=True)
        ]
        return sorted(found, key=lambda scheduled: scheduled.due)

    def count_due(self, queue: JobQueue) -> int:
        """Return how many of a queue's jobs are due now."""
        now = self.clock.now()
        counts = [("ZCOUNT", queue.key(bucket), 0, now) for bucket in keys.BUCKETS]
        return sum(self._connection.batch(counts))

    def lease(self, job: Job) -> Lease | None:
        """Take a due job and return its lease, or None if it is not due or is already leased."""
        return next(iter(self.lease_many([job])), None)

    def lease_many(self, jobs: Sequence[Job]) -> list[Lease]:
        """Take jobs in one pipeline, and return the leases of those that were due and free."""
        now, calls, leases = self.clock.now(), [], []
        for job in jobs:
            until = now + job.queue.lease_ms
            due_by = now + MAX_CLOCK_SKEW_MS if job.queue.is_immediate else now
            calls.append(ScriptCall([job.key], (job.name, due_by, until)))
            leases.append(Lease(self._connection, self.clock, job, until))
        return list(compress(leases, self._connection.run_many(_LEASE, calls)))


class Lease:
    """A worker's hold on a job, made by postponing it. If the worker dies, it falls due again.

    Each method returns False, and changes nothing, once the job has been given another time. A
    commit can do that, and so can a worker that took the job after this lease had lapsed.
    """

    def __init__(self, connection: Connection, clock: Clock, job: Job, until: int) -> None:
        self._connection = connection
        self._clock = clock
        self._until = until
        self.job = job

    def renew(self) -> bool:
        """Extend the lease by its full length, and return False if it was lost.

        Long work calls this between its steps, and stops on False.
        """
        return self.postpone(self.job.queue.lease_ms)

    def postpone(self, milliseconds: int) -> bool:
        """Make the job due this many milliseconds from now. Return False if the lease was lost."""
        until = self._clock.now() + milliseconds
        if held := self._move_or_remove(until):
            self._until = until
        return held

    def finish(self) -> bool:
        """Remove the job from its queue. Return False if the lease was lost."""
        return self._move_or_remove("remove")

    def _move_or_remove(self, change: int | str) -> bool:
        """Give the job a new due time, or "remove" it. Return False if the lease was lost."""
        job = self.job
        arguments = (job.name, self._until, change, job.queue.channel)
        return bool(self._connection.run(_RELEASE, [job.key], *arguments))
