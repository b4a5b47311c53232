"""What one web worker holds. None of it is a game."""

from quatro.games.repository import GameRepository
from quatro.games.waiting import Waiters
from quatro.players.registry import Players
from quatro.settings import Settings
from quatro.store import topology
from quatro.store.listener import Listener


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.link = topology.connect(settings)
        self.tables = GameRepository(self.link, settings)
        self.players = Players(self.link, self.tables)
        self.waiters = Waiters(self.tables, Listener(self.link))

    def shut_down(self) -> None:
        self.waiters.release_all()
