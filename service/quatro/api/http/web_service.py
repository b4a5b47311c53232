"""What one web worker holds."""

from collections.abc import Callable

from quatro.api.http.waits import Waiters
from quatro.service import Service
from quatro.settings import Settings


class WebService(Service):
    def __init__(self, settings: Settings, on_waiters: Callable[[int], None]) -> None:
        super().__init__(settings)
        self.waiters = Waiters(settings, self.listener, on_waiters)

    def shut_down(self) -> None:
        self.waiters.release_all()
