"""Filing jobs, finding those that are due, and leasing them."""

from __future__ import annotations

from quatro.jobs.job import Job
from quatro.jobs.lanes import Lane
from quatro.store.clock import Clock
from quatro.store.connection import Connection
from quatro.store.jobs import JobStore


class Schedule:
    def __init__(self, connection: Connection, clock: Clock) -> None:
        self.store = JobStore(connection)
        self.clock = clock

    def add(self, job: Job, due: int) -> None:
        """For a job that no commit carries. Adding it again only changes its time."""
        self.store.add(job.lane.name, job.name, due)

    def due(self, lane: Lane, most_per_bucket: int = -1) -> list[Job]:
        names = self.store.due(lane.name, self.clock.now(), most_per_bucket)
        return [Job(lane, name) for name in names]

    def count_due(self, lane: Lane) -> int:
        return self.store.count_due(lane.name, self.clock.now())

    def lease(self, job: Job, early: int = 0) -> Lease | None:
        """None unless it is due within `early` milliseconds, and so also if someone has it."""
        now = self.clock.now()
        until = now + job.lane.lease_milliseconds
        if self.store.lease(job.lane.name, job.name, due_by=now + early, until=until):
            return Lease(self, job, until)
        return None


class Lease:
    """A job that is put off while someone works on it. If they die, it just falls due again.

    Each method returns False, and changes nothing, once the job has been given another time: by a
    commit, or by whoever took it after this lease had lapsed.
    """

    def __init__(self, schedule: Schedule, job: Job, until: int) -> None:
        self._schedule = schedule
        self._until = until
        self.job = job

    def renew(self) -> bool:
        """Long work calls this between its steps, and stops if it is False."""
        return self.put_off(self.job.lane.lease_milliseconds)

    def put_off(self, milliseconds: int) -> bool:
        until = self._schedule.clock.now() + milliseconds
        if held := self._release(until):
            self._until = until
        return held

    def finish(self) -> bool:
        return self._release(None)

    def _release(self, due: int | None) -> bool:
        lane, name = self.job
        return self._schedule.store.release(lane.name, name, leased_until=self._until, due=due)
