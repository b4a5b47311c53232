"""Stores each migration's progress, and knows the old keys that only a migration still reads."""

from collections.abc import Sequence

from quatro.store import keys
from quatro.store.connection import Connection
from quatro.store.queues import GENERAL, HOUSEKEEPING, Job, ScheduledJob
from quatro.store.write_batch import WriteBatch

DONE = "done"

_OLD_QUEUES = ("tasks", "tournaments", "sweeps")
# Jobs of these kinds are dropped, because our migrations redo their work from the start.
_OLD_MIGRATIONS = ("sweep", "backlog", "relist")


class MigrationStore:
    """Reads and advances the migrations' progress in Redis."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def read_progress(self, names: Sequence[str]) -> dict[str, str]:
        """Return each named migration's cursor: "" before it begins, and DONE once it ends."""
        cursors = self._connection.call("HMGET", keys.MIGRATIONS, *names)
        return {name: (cursor or b"").decode() for name, cursor in zip(names, cursors, strict=True)}

    def advance(self, name: str, *, old: str, new: str) -> bool:
        """Move a migration's cursor from `old` to `new`. Return False if it is no longer `old`."""
        batch = WriteBatch()
        batch.check("HGET", keys.MIGRATIONS, name, equals=old)
        batch.write("HSET", keys.MIGRATIONS, name, new)
        return batch.execute(self._connection)

    def drain_old_queues(self, max_per_key: int) -> bool:
        """Move some jobs from earlier releases' queues to the one that 2.0 had.

        Return False if the old queues were already empty.
        """
        old_keys = [keys.jobs(bucket, name) for name in _OLD_QUEUES for bucket in keys.BUCKETS]
        replies = self._connection.batch(
            [("ZRANGE", key, 0, max_per_key - 1, "WITHSCORES") for key in old_keys]
        )
        for key, reply in zip(old_keys, replies, strict=True):
            batch = WriteBatch()
            for name, score in zip(reply[::2], reply[1::2], strict=True):
                job, due = Job(HOUSEKEEPING, name.decode()), int(float(score))
                batch.write("ZREM", key, job.name)
                if job.kind_name not in _OLD_MIGRATIONS:
                    _schedule_unless_sooner(batch, job, due)
            if reply:
                batch.execute(self._connection)
        return any(replies)

    def move_to_general_queue(self, found: Sequence[ScheduledJob]) -> None:
        """Move these jobs, which must share a bucket, from their queue to the general queue."""
        batch = WriteBatch()
        for due, job in found:
            batch.write("ZREM", job.key, job.name)
            _schedule_unless_sooner(batch, Job(GENERAL, job.name), due)
        batch.execute(self._connection)


def _schedule_unless_sooner(batch: WriteBatch, job: Job, due: int) -> None:
    """Queue the writes that schedule a job, and that keep its earlier time if it has one."""
    batch.write("ZADD", job.key, "LT", due, job.name)
    batch.write("PUBLISH", job.key, job.queue.channel, f"{due} {job.name}")
