"""Paying a debt. The commit that made it due also filed its job, in the game's own bucket."""

from typing import Protocol

from quatro.games.debts import Debt
from quatro.games.repository import GameRepository
from quatro.jobs.handlers import Handler
from quatro.jobs.schedule import Lease
from quatro.table import Table


class Creditor(Protocol):
    def receive(self, table: Table) -> None:
        """Apply the game, and keep a mark under its id so that a second call does nothing."""

    def forget(self, game_id: str) -> None:
        """The debt is struck out, so that mark may lapse."""


def payer(games: GameRepository, debt: Debt, creditor: Creditor) -> Handler:
    def pay(lease: Lease) -> None:
        game_id = lease.job.subject
        while (draft := games.draft(game_id)) and debt.is_unpaid(draft.table):
            if not debt.is_due(draft.table):  # the commit that makes it so will file it again
                lease.finish()
                return
            creditor.receive(draft.table)
            draft.table.header = debt.struck_out(draft.table.header)
            if games.commit(draft):
                break
            if not lease.renew():
                return
        creditor.forget(game_id)
        lease.finish()

    return pay
