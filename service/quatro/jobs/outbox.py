"""Delivering an outbox entry. The commit that made it due also filed its job."""

from collections.abc import Callable
from typing import Protocol

from quatro.games.jobs import OutboxEntry
from quatro.jobs.handlers import Handler
from quatro.model import Game
from quatro.service import Service
from quatro.store.queues import Lease


class Receiver(Protocol):
    def receive(self, game: Game) -> None:
        """Apply the game, and keep a mark under its id so that a second call does nothing."""

    def forget(self, game_id: str) -> None:
        """The game now says that it was delivered, so that mark may lapse."""


def deliver(
    service: Service,
    entry: OutboxEntry,
    receiver: Receiver,
    game_id: str,
    goes_on: Callable[[], bool] = lambda: True,
) -> bool:
    """What is due now. The commit that makes more due will file it again."""
    while (draft := service.games.load_draft(game_id)) and entry.is_due(draft.game):
        with service.quota.charging(draft.game.header.client, "exempt"):
            receiver.receive(draft.game)
            draft.game.header = entry.delivered(draft.game)
            if service.games.commit(draft):
                break
        if not goes_on():
            return False
    receiver.forget(game_id)
    return True


def make_handler(service: Service, entry: OutboxEntry, receiver: Receiver) -> Handler:
    def handle(lease: Lease) -> None:
        if deliver(service, entry, receiver, lease.job.subject, lease.renew):
            lease.finish()

    return handle
