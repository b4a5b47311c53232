"""What one web worker holds."""

from collections.abc import Callable

from quatro.api.http.turns import Turns
from quatro.api.http.waits import Waiters
from quatro.service import Service
from quatro.settings import Settings


class WebService(Service):
    def __init__(self, settings: Settings, on_waiters: Callable[[int], None]) -> None:
        super().__init__(settings)
        self.turns = Turns(settings)
        self.waiters = Waiters(settings, self.listener, self.turns.looks, on_waiters)

    def start(self) -> None:
        """Raises SettingError if Redis answers and cannot serve."""
        self.heartbeat.start_for_api(self.check_redis)

    def shut_down(self) -> None:
        self.turns.stopping = True
        self.heartbeat.stop()
        self.waiters.release_all()
