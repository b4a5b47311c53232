"""A player's notices as something to wait on."""

from typing import NamedTuple

from quatro.players.credentials import Caller
from quatro.players.registry import PlayerRegistry
from quatro.store import keys, notices
from quatro.store.connection import Connection
from quatro.store.notices import Notice


class UnreadNotices(NamedTuple):
    version: int  # the newest id
    notices: dict[int, Notice]


class WatchedNotices:
    __slots__ = ("_after", "_caller", "_connection", "_players")

    def __init__(
        self, connection: Connection, players: PlayerRegistry, caller: Caller, after: int
    ) -> None:
        self._connection, self._players, self._caller, self._after = (
            connection,
            players,
            caller,
            after,
        )

    def channels(self) -> list[str]:
        name = self._caller.player or ""
        return [keys.notices_channel(name), keys.player_channel(name)]

    def state_from_news(self, news: bytes) -> None:
        """A wake-up has only the id."""

    def fetch_state(self) -> UnreadNotices:
        self._players.recheck_token(self._caller)
        return self.read()

    def read(self) -> UnreadNotices:
        return UnreadNotices(
            *notices.read(self._connection, self._caller.player or "", self._after)
        )
