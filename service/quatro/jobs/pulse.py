"""The workers' heartbeat, from which jobs learn of time in which the service was down."""

from quatro.store.clock import Clock
from quatro.store.jobs import JobStore
from quatro.store.link import Link

BEAT_MILLISECONDS = 400
GAP_MILLISECONDS = 1500


class Pulse:
    def __init__(self, link: Link, clock: Clock) -> None:
        self._store = JobStore(link)
        self._clock = clock
        self._last = (0, 0)  # the last beat, and since when there has been no gap

    def up_since(self) -> int:
        """Beats if it is time to, so that no job overlooks a gap."""
        now = self._clock.now()
        if now - self._last[0] >= BEAT_MILLISECONDS:
            self._last = (now, self._store.beat(now, GAP_MILLISECONDS))
        return self._last[1]

    def silence_seconds(self) -> float:
        return max(0, self._clock.now() - self._store.last_beat()) / 1000
