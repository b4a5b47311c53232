"""The job queues. Each is a sorted set in every bucket, scored by the time that a job falls due.

A job's name is `SUBJECT[/KIND][ OWNER]`. Whoever gives a job a time also announces it, as
`DUE PLAYER_NAME` on its queue's channel, so that workers need not poll.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from quatro.store import keys
from quatro.store.clock import Clock
from quatro.store.connection import Connection, Script
from quatro.store.games import IndexChange
from quatro.store.write_batch import WriteBatch

_LEASE, _RELEASE = Script("lease"), Script("release")

SKEW_MILLISECONDS = 100  # by which two processes' readings of Redis's time may differ


@dataclass(frozen=True, kw_only=True, eq=False)
class JobQueue:
    name: str
    stored_as: str
    usual_kind: str  # which its jobs leave out of their names
    lease_ms: int
    is_immediate: bool = False  # its jobs are due as soon as they are filed

    def key(self, bucket: str) -> str:
        return keys.jobs(bucket, self.stored_as)

    @property
    def channel(self) -> str:
        return keys.jobs_channel(self.name)


CLOCKS = JobQueue(name="clocks", stored_as="clocks", usual_kind="clock", lease_ms=2000)
BOTS = JobQueue(
    name="bots",
    stored_as="bots",
    usual_kind="bot_move",
    lease_ms=3000,
    is_immediate=True,
)
GENERAL = JobQueue(name="general", stored_as="chores", usual_kind="upkeep", lease_ms=5000)

QUEUES = (CLOCKS, BOTS, GENERAL)


@dataclass(frozen=True, eq=False)
class JobKind:
    name: str
    queue: JobQueue
    threads: int = 1  # in each worker, for this kind alone
    has_owners: bool = False  # they take turns, so that no one's jobs crowd out another's

    def job(self, subject: str, owner: str = "") -> Job:
        """`subject` starts with a bucket, as a game's id does."""
        if subject[:2] not in keys.BUCKETS or " " in subject or "/" in subject:
            raise ValueError("A job's subject starts with a bucket, and has no space or slash")
        name = subject if self.name == self.queue.usual_kind else f"{subject}/{self.name}"
        return Job(self.queue, f"{name} {owner}" if self.has_owners else name)


class Job(NamedTuple):
    queue: JobQueue
    name: str

    @property
    def bucket(self) -> str:
        return self.name[:2]

    @property
    def key(self) -> str:
        return self.queue.key(self.bucket)

    @property
    def subject(self) -> str:
        return self.name.partition(" ")[0].partition("/")[0]

    @property
    def kind_name(self) -> str:
        return self.name.partition(" ")[0].partition("/")[2] or self.queue.usual_kind

    @property
    def owner(self) -> str:
        return self.name.partition(" ")[2]

    def index_change(self, due: int | None, *, announce: bool = True) -> IndexChange:
        """For a commit in the same bucket. None removes the job."""
        if due is None:
            return IndexChange(self.key, self.name, "remove")
        return IndexChange(self.key, self.name, due, self.queue.channel if announce else "")


class ScheduledJob(NamedTuple):
    due: int
    job: Job

    @staticmethod
    def from_announcement(queue: JobQueue, message: bytes) -> ScheduledJob | None:
        due, _, name = message.decode(errors="replace").partition(" ")
        is_ours = due.isdecimal() and name[:2] in keys.BUCKETS
        return ScheduledJob(int(due), Job(queue, name)) if is_ours else None


class JobSchedule:
    """Filing jobs, finding them, and leasing them."""

    def __init__(self, connection: Connection, clock: Clock) -> None:
        self._connection = connection
        self.clock = clock

    def add(self, job: Job, due: int) -> None:
        """For a job that no commit carries. Adding it again only changes its time."""
        plan = WriteBatch()
        plan.reindex([job.index_change(due)])
        plan.execute(self._connection)

    def find(
        self,
        queue: JobQueue,
        buckets: Sequence[str] = keys.BUCKETS,
        *,
        since: int = 0,
        until: int | None = None,
        max_per_bucket: int = -1,
    ) -> list[ScheduledJob]:
        """The earliest first, so that games are rated in the order of their ends."""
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
        return sorted(found, key=lambda filed: filed.due)

    def count_due(self, queue: JobQueue) -> int:
        now = self.clock.now()
        counts = [("ZCOUNT", queue.key(bucket), 0, now) for bucket in keys.BUCKETS]
        return sum(self._connection.batch(counts))

    def lease(self, job: Job) -> Lease | None:
        """None unless it is due, and so also if someone has it."""
        now = self.clock.now()
        until = now + job.queue.lease_ms
        due_by = now + SKEW_MILLISECONDS if job.queue.is_immediate else now
        if self._connection.run(_LEASE, [job.key], job.name, due_by, until):
            return Lease(self._connection, self.clock, job, until)
        return None


class Lease:
    """A job that is put off while someone works on it. If they die, it just falls due again.

    Each method returns False, and changes nothing, once the job has been given another time: by a
    commit, or by whoever took it after this lease had lapsed.
    """

    def __init__(self, connection: Connection, clock: Clock, job: Job, until: int) -> None:
        self._connection = connection
        self._clock = clock
        self._until = until
        self.job = job

    def renew(self) -> bool:
        """Long work calls this between its steps, and stops if it is False."""
        return self.postpone(self.job.queue.lease_ms)

    def postpone(self, milliseconds: int) -> bool:
        until = self._clock.now() + milliseconds
        if held := self._release(until):
            self._until = until
        return held

    def finish(self) -> bool:
        return self._release("remove")

    def _release(self, change: int | str) -> bool:
        job = self.job
        arguments = (job.name, self._until, change, job.queue.channel)
        return bool(self._connection.run(_RELEASE, [job.key], *arguments))
