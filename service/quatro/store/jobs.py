"""Jobs that fall due: a sorted set for each lane and bucket, scored by time."""

from collections.abc import Sequence

from quatro.store import keys
from quatro.store.connection import Connection, Script

_LEASE, _RELEASE = Script("lease"), Script("release")


class JobStore:
    """A job's name starts with its bucket."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, lane: str, name: str, due: int) -> None:
        self._connection.call("ZADD", keys.jobs(name[:2], lane), due, name)

    def due(self, lane: str, now: int, most_per_bucket: int = -1) -> list[str]:
        """The earliest first, so that a backlog of games is rated in the order of their ends."""
        replies = self._connection.batch(
            [
                (
                    "ZRANGEBYSCORE",
                    keys.jobs(bucket, lane),
                    0,
                    now,
                    "WITHSCORES",
                    "LIMIT",
                    0,
                    most_per_bucket,
                )
                for bucket in keys.BUCKETS
            ]
        )
        timed = (
            pair for each in replies for pair in zip(map(float, each[1::2]), each[::2], strict=True)
        )
        return [job.decode(errors="replace") for _, job in sorted(timed)]

    def from_time(self, lane: str, bucket: str, start: int, most: int) -> list[tuple[str, int]]:
        """Jobs with their times, due or not."""
        key = keys.jobs(bucket, lane)
        found = self._connection.call(
            "ZRANGEBYSCORE", key, start, "+inf", "WITHSCORES", "LIMIT", 0, most
        )
        pairs = zip(found[::2], found[1::2], strict=True)
        return [(name.decode(errors="replace"), int(float(at))) for name, at in pairs]

    def not_swept(self, sweep: str, buckets: Sequence[str]) -> list[str]:
        marks = self._connection.batch(
            [("EXISTS", keys.swept(bucket, sweep)) for bucket in buckets]
        )
        return [bucket for bucket, mark in zip(buckets, marks, strict=True) if not mark]

    def mark_swept(self, sweep: str, bucket: str) -> None:
        self._connection.call("SET", keys.swept(bucket, sweep), 1)

    def count_due(self, lane: str, now: int) -> int:
        return sum(
            self._connection.batch([("ZCOUNT", keys.jobs(b, lane), 0, now) for b in keys.BUCKETS])
        )

    def lease(self, lane: str, name: str, *, due_by: int, until: int) -> bool:
        return bool(self._connection.run(_LEASE, [keys.jobs(name[:2], lane)], name, due_by, until))

    def release(self, lane: str, name: str, *, leased_until: int, due: int | None) -> bool:
        """Give the job another time, or none. False if it is no longer under that lease."""
        change = "remove" if due is None else due
        key = keys.jobs(name[:2], lane)
        return bool(self._connection.run(_RELEASE, [key], name, leased_until, change))
