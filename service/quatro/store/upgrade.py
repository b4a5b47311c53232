"""Whether processes of release 1.0 may still be running on this Redis."""

from quatro.settings import Settings
from quatro.store import keys
from quatro.store.clock import Clock
from quatro.store.connection import Connection
from quatro.store.scripts import Script

_ARRIVE = Script("arrive")


class Upgrade:
    """Until it is over, nothing is written that they could not read."""

    def __init__(self, link: Connection, clock: Clock, settings: Settings) -> None:
        self._link = link
        self._clock = clock
        self._delay = int(settings.upgrade_seconds * 1000)
        self._over_at: int | None = None

    def over_at(self) -> int:
        """A process asks before it writes anything, or it would take its own games for theirs."""
        if self._over_at is None:
            signs = [
                keys.ladder("ranks"),
                *(keys.jobs(bucket, "chores") for bucket in keys.BUCKETS),
            ]
            used = any(self._link.batch([("EXISTS", key) for key in signs]))
            began = int(self._link.run(_ARRIVE, [keys.PULSE], self._clock.now(), int(used)))
            self._over_at = began and began + self._delay
        return self._over_at

    def is_over(self) -> bool:
        """As far as this process has learnt. It never has to wait for Redis."""
        return self._over_at is not None and (
            not self._over_at or self._over_at <= self._clock.now()
        )
