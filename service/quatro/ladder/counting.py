"""Counting a finished game on the ladder, once."""

from quatro.ladder import ratings
from quatro.players.registry import Registry
from quatro.refusal import Code, Damaged, Refusal
from quatro.store.ladder import LadderStore
from quatro.store.players import Account, Standing
from quatro.table import Table


class Counter:
    """The creditor of a game's rating."""

    def __init__(self, ladder: LadderStore, players: Registry) -> None:
        self._ladder = ladder
        self._players = players

    def receive(self, table: Table) -> None:
        while not self._ladder.is_counted(table.id):
            names = [seat.player or seat.bot or "" for _, seat in table.header.taken]
            accounts = [*map(self._account, names)]
            before = [account.standing if account else Standing(name="") for account in accounts]
            results = zip(accounts, ratings.after(table, before), strict=True)
            self._ladder.count(table.id, [(old, new) for old, new in results if old])
        self._players.forget_game(table.header.player_names, table.id)

    def forget(self, game_id: str) -> None:
        self._ladder.retire_count(game_id)

    def _account(self, name: str) -> Account | None:
        """None for one that is damaged or gone. The others are rated as against a newcomer."""
        try:
            return self._players.get(name)
        except Refusal as refusal:
            if isinstance(refusal, Damaged) or refusal.code is Code.NOT_FOUND:
                return None
            raise
