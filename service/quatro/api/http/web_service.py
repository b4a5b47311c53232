"""What one web worker holds."""

import logging
import threading
import time
from collections.abc import Callable

from quatro.api.http.turns import Turns
from quatro.api.http.waits import Waiters
from quatro.jobs.pulse import BEAT_MILLISECONDS
from quatro.service import Service
from quatro.settings import SettingError, Settings
from quatro.store.connection import Unavailable

WARN_SECONDS = 30

log = logging.getLogger(__name__)


class WebService(Service):
    def __init__(self, settings: Settings, on_waiters: Callable[[int], None]) -> None:
        super().__init__(settings)
        self.turns = Turns(settings)
        self.waiters = Waiters(settings, self.listener, self.turns.looks, on_waiters)

    def start(self) -> None:
        """Raises SettingError if Redis answers and cannot serve."""
        checked = self.check_redis()
        threading.Thread(target=self._beat, args=(checked,), daemon=True).start()

    def shut_down(self) -> None:
        self.turns.stopping = True
        self.waiters.release_all()

    def _beat(self, checked: bool) -> None:
        """Tells the workers that players can move."""
        warn_at = 0.0
        while not self.turns.stopping:
            try:
                checked = checked or self.check_redis()
                self.pulse.beat_for_api()
                if warn_at:
                    log.warning("Redis takes writes again")
                    warn_at = 0
            except SettingError as error:
                log.error(str(error))
                checked = True
            except Unavailable as error:
                if time.monotonic() >= warn_at:
                    log.warning("Redis takes no writes", extra={"facts": {"cause": error.cause}})
                    warn_at = time.monotonic() + WARN_SECONDS
            time.sleep(BEAT_MILLISECONDS / 1000)
