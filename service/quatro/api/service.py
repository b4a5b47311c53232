"""What one web worker holds. None of it is a game."""

from quatro.games.tables import Tables
from quatro.games.waiting import Waiters
from quatro.ladder.players import Players
from quatro.settings import Settings
from quatro.store import topology
from quatro.store.listener import Listener


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.link = topology.connect(settings)
        self.tables = Tables(self.link, settings)
        self.players = Players(self.link, self.tables)
        self.waiters = Waiters(self.tables, Listener(self.link))

    def shut_down(self) -> None:
        self.waiters.release_all()
