"""Redis's time, so that servers whose clocks differ agree on deadlines."""

import time

from quatro.store import keys
from quatro.store.link import Link
from quatro.store.scripts import Script

_TIME = Script("time")
_TRUSTED_SECONDS = 10
_PROMPT_SECONDS = 0.05


class Clock:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._offset: float | None = None
        self._ask_at = 0.0

    def now(self) -> int:
        """Milliseconds since 1970."""
        if self._offset is None or time.monotonic() >= self._ask_at:
            self._offset = self.ask()
        return int((time.monotonic() + self._offset) * 1000)

    def ask(self) -> float:
        self._ask_at = (asked := time.monotonic()) + 1
        seconds, microseconds = self._link.run(_TIME, [keys.PULSE])
        answered = time.monotonic()
        # A slow answer says little about when it was given.
        if answered - asked < _PROMPT_SECONDS:
            self._ask_at = answered + _TRUSTED_SECONDS
        elif self._offset is not None:
            return self._offset
        return int(seconds) + int(microseconds) / 1e6 - (asked + answered) / 2
