"""Jobs that fall due: a sorted set for each lane and bucket, scored by time."""

from quatro.store import keys
from quatro.store.keys import Lane
from quatro.store.link import Link
from quatro.store.scripts import Script

_LEASE, _PULSE = Script("lease"), Script("pulse")


class JobStore:
    """A job's name starts with its game's id."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def due(self, lane: Lane, now: int, most_per_bucket: int = -1) -> list[str]:
        replies = self._link.batch(
            [
                ("ZRANGEBYSCORE", keys.jobs(bucket, lane), 0, now, "LIMIT", 0, most_per_bucket)
                for bucket in keys.BUCKETS
            ]
        )
        return [job.decode() for reply in replies for job in reply]

    def count_due(self, lane: Lane, now: int) -> int:
        return sum(self._link.batch([("ZCOUNT", keys.jobs(b, lane), 0, now) for b in keys.BUCKETS]))

    def lease(self, lane: Lane, job: str, now: int, until: int) -> bool:
        return bool(self._link.run(_LEASE, [keys.jobs(job[:2], lane)], job, now, until))

    def beat(self, now: int, longest_silence: int) -> int:
        """Say that a worker lives. Returns the time since which one always has."""
        return int(self._link.run(_PULSE, [keys.PULSE], now, longest_silence))

    def last_beat(self) -> int:
        return int(self._link.call("HGET", keys.PULSE, "beat") or 0)
