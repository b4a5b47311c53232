"""Heartbeats, from which jobs learn of time in which no player could have moved."""

import logging

from quatro.store import pulse
from quatro.store.clock import Clock
from quatro.store.connection import Connection

BEAT_MILLISECONDS = 300
LATE_MILLISECONDS = 900  # past this, an outage of the API may have begun
GAP_MILLISECONDS = 1500
WARN_MILLISECONDS = 30_000

log = logging.getLogger(__name__)


class Pulse:
    """A process beats only while every Redis node would take its writes."""

    def __init__(self, link: Connection, clock: Clock) -> None:
        self._link = link
        self._clock = clock
        self._last = (0, pulse.Beats())
        self._warn_at = 0

    def up_since(self) -> int | None:
        """For a worker: since when both it and the API have had no gap, or None if the API is out.

        It beats if it is time to, so that no job overlooks a gap.
        """
        now = self._clock.now()
        if now - self._last[0] >= BEAT_MILLISECONDS:
            pulse.check_writable(self._link)
            now = self._clock.now()
            self._last = (
                now,
                pulse.beat(self._link, "", now=now, longest_silence=GAP_MILLISECONDS),
            )
        at, beats = self._last
        # Release 1.0's servers never beat, so no beat at all is no outage.
        if beats.api_beat and at - beats.api_beat > LATE_MILLISECONDS:
            if at - beats.api_beat > GAP_MILLISECONDS and at >= self._warn_at:
                self._warn_at = at + WARN_MILLISECONDS
                log.warning("No API server is beating, so the clocks stand still")
            return None
        return max(beats.resumed, beats.api_resumed)

    def beat_for_api(self) -> None:
        pulse.check_writable(self._link)
        pulse.beat(self._link, "api_", now=self._clock.now(), longest_silence=GAP_MILLISECONDS)

    def silence_seconds(self) -> float:
        return max(0, self._clock.now() - pulse.last_beat(self._link)) / 1000
