"""How far each migration has got, and the keys that only a migration still knows."""

from collections.abc import Sequence

from quatro.store import keys
from quatro.store.connection import Connection
from quatro.store.queues import GENERAL, Job
from quatro.store.write_batch import WriteBatch

DONE = "done"

_OLD_QUEUES = ("tasks", "tournaments", "sweeps")
_OLD_MIGRATIONS = ("sweep", "backlog", "relist")  # kinds of job whose work ours do from the start


class MigrationStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def read_progress(self, names: Sequence[str]) -> dict[str, str]:
        """Empty for one that has not begun."""
        places = self._connection.call("HMGET", keys.MIGRATIONS, *names)
        return {name: (place or b"").decode() for name, place in zip(names, places, strict=True)}

    def advance(self, name: str, *, old: str, new: str) -> bool:
        """False if another worker just has."""
        plan = WriteBatch()
        plan.check("HGET", keys.MIGRATIONS, name, gives=old)
        plan.write("HSET", keys.MIGRATIONS, name, new)
        return plan.execute(self._connection)

    def drain_old_queues(self, most_per_key: int) -> bool:
        """Moves some of their jobs to the general queue. False if there were none."""
        old_keys = [keys.jobs(bucket, name) for name in _OLD_QUEUES for bucket in keys.BUCKETS]
        replies = self._connection.batch(
            [("ZRANGE", key, 0, most_per_key - 1, "WITHSCORES") for key in old_keys]
        )
        for key, reply in zip(old_keys, replies, strict=True):
            plan = WriteBatch()
            for name, score in zip(reply[::2], reply[1::2], strict=True):
                job, due = Job(GENERAL, name.decode()), int(float(score))
                plan.write("ZREM", key, job.name)
                if job.kind_name not in _OLD_MIGRATIONS:
                    plan.write("ZADD", job.key, "LT", due, job.name)  # it may be wanted sooner
                    plan.write("PUBLISH", job.key, GENERAL.channel, f"{due} {job.name}")
            if reply:
                plan.execute(self._connection)
        return any(replies)
