"""This module delivers a game's outbox entries to the ladder, a tournament or its players.

The commit that made an entry due also scheduled the job that delivers it.
"""

from collections.abc import Callable
from typing import Protocol

from quatro.games.jobs import OutboxEntry
from quatro.jobs.handlers import Handler
from quatro.model import Game
from quatro.service import Service
from quatro.store.queues import Lease


class Receiver(Protocol):
    """The destination of one kind of outbox entry, such as the ladder or a tournament."""

    def receive(self, game: Game) -> None:
        """Apply the game's news, and keep a marker under its id so that a repeat does nothing."""

    def forget(self, game_id: str) -> None:
        """Let the game's marker expire, because the game itself now records the delivery."""


def deliver(
    service: Service,
    entry: OutboxEntry,
    receiver: Receiver,
    game_id: str,
    should_continue: Callable[[], bool] = lambda: True,
) -> bool:
    """Deliver a game's outbox entry to its receiver if it is due, and note that in the game.

    Only what is due now is delivered, since a commit that makes more due schedules the job again.
    After a conflict this tries again, unless `should_continue` returns False. Only then does it
    return False.
    """
    while (draft := service.games.load_draft(game_id)) and entry.is_due(draft.game):
        with service.quota.charging(draft.game.header.client, "exempt"):
            receiver.receive(draft.game)
            if entry.may_offer_games:
                service.player_webhooks.wake_acceptors(draft.game)
            draft.game.header = entry.header_after_delivery(draft.game)
            if service.games.commit(draft):
                break
        if not should_continue():
            return False
    receiver.forget(game_id)
    return True


def make_handler(service: Service, entry: OutboxEntry, receiver: Receiver) -> Handler:
    """Return the job handler that delivers this kind of outbox entry to `receiver`."""

    def handle(lease: Lease) -> None:
        if deliver(service, entry, receiver, lease.job.subject, lease.renew):
            lease.finish()

    return handle
