"""Paying a debt. The commit that made it due also filed its job, in the game's own bucket."""

from collections.abc import Callable
from typing import Protocol

from quatro.games.debts import Debt
from quatro.games.repository import GameRepository
from quatro.jobs.handlers import Handler
from quatro.jobs.schedule import Lease
from quatro.model import Table


class Creditor(Protocol):
    def receive(self, table: Table) -> None:
        """Apply the game, and keep a mark under its id so that a second call does nothing."""

    def forget(self, game_id: str) -> None:
        """The debt is struck out, so that mark may lapse."""


def pay(
    games: GameRepository,
    debt: Debt,
    creditor: Creditor,
    game_id: str,
    goes_on: Callable[[], bool] = lambda: True,
) -> bool:
    """What is due now. The commit that makes more due will file it again."""
    while (draft := games.draft(game_id)) and debt.is_due(draft.table):
        creditor.receive(draft.table)
        draft.table.header = debt.struck_out(draft.table)
        if games.commit(draft):
            break
        if not goes_on():
            return False
    creditor.forget(game_id)
    return True


def payer(games: GameRepository, debt: Debt, creditor: Creditor) -> Handler:
    def handle(lease: Lease) -> None:
        if pay(games, debt, creditor, lease.job.subject, lease.renew):
            lease.finish()

    return handle
