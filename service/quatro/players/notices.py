"""This module addresses notices to players, and lets a long poll wait for them."""

from collections.abc import Sequence
from typing import NamedTuple

from quatro.players.credentials import Caller
from quatro.players.registry import PlayerRegistry
from quatro.store import keys, notices
from quatro.store.connection import Connection
from quatro.store.notices import Notice
from quatro.store.players import Account
from quatro.store.write_batch import WriteBatch


def notices_for_open_accounts(
    players: PlayerRegistry, names: Sequence[str], notice: Notice
) -> WriteBatch:
    """Return a batch that sends the notice to each of these players whose account is open."""
    batch = WriteBatch()
    for account in players.get_many(names):
        if isinstance(account, Account) and not account.closed:
            notices.send(batch, account.standing.name, notice)
    return batch


class UnreadNotices(NamedTuple):
    """A player's notices that are newer than a given id, keyed by their ids."""

    version: int  # This is the id of the player's newest notice.
    notices: dict[int, Notice]


class WatchedNotices:
    """A player's notices after the id `after`, in the form that a request can subscribe to."""

    __slots__ = ("_after", "_caller", "_connection", "_players")

    def __init__(
        self, connection: Connection, players: PlayerRegistry, caller: Caller, after: int
    ) -> None:
        self._connection = connection
        self._players = players
        self._caller = caller
        self._after = after

    def channels(self) -> list[str]:
        """Return the pub/sub channels that announce a new notice or a change of token."""
        name = self._caller.player or ""
        return [keys.notices_channel(name), keys.player_channel(name)]

    def state_from_news(self, news: bytes) -> None:
        """Return None, because a pub/sub message has only a notice's id, so a read is needed."""

    def fetch_state(self) -> UnreadNotices:
        """Read the unread notices, or raise a Refusal if the player's token is no longer valid."""
        self._players.recheck_token(self._caller)
        return self.read()

    def read(self) -> UnreadNotices:
        """Read the unread notices, without checking the player's token again."""
        return UnreadNotices(
            *notices.read(self._connection, self._caller.player or "", self._after)
        )
