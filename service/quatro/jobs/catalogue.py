"""Every kind of job, and what does it."""

from collections.abc import Callable
from functools import partial

from quatro.games.jobs import (
    BOT_MOVE,
    CLOCK,
    DELIVERY,
    TO_LADDER,
    TO_TOURNAMENT,
    UPKEEP,
    OutboxEntry,
)
from quatro.games.repository import GameDraft
from quatro.jobs import migrations, outbox, turns
from quatro.jobs.handlers import Handler, Handlers
from quatro.jobs.upkeep import Upkeep
from quatro.ladder.closing import CLOSING
from quatro.ladder.results import LadderRecorder
from quatro.model import Game
from quatro.service import Service
from quatro.store.queues import Lease
from quatro.tournaments.director import Director
from quatro.tournaments.reporting import Reporter
from quatro.tournaments.repository import TOURNAMENT_STEP
from quatro.webhooks.courier import Courier
from quatro.webhooks.deliveries import Deliveries

MOST_TRIES = 5


def build_handlers(service: Service) -> Handlers:
    games = service.games
    deliveries = {
        entry.kind: outbox.make_handler(service, entry, receiver)
        for entry, receiver in _receivers(service).items()
    }
    return Handlers(
        {
            CLOCK: _on_a_game(service, partial(turns.enforce_clock, games, service.heartbeat)),
            BOT_MOVE: _on_a_game(service, partial(turns.move_for_bot, games)),
            UPKEEP: _on_a_game(service, Upkeep(service).do),
            CLOSING: partial(_close_account, service),
            DELIVERY: _courier(service).take,
            TOURNAMENT_STEP: _director(service).step,
            migrations.MIGRATION: partial(migrations.take_step, service),
            **deliveries,
        }
    )


def delete_game(service: Service, game_id: str) -> None:
    """Marks it, and then does at once what the workers would: empty its outbox, and remove it."""

    def mark(game: Game, now: int) -> int:
        game.mark_deleted(now)
        return 0

    service.games.change(game_id, mark)
    for entry, receiver in _receivers(service).items():
        outbox.deliver(service, entry, receiver, game_id)
    while draft := service.games.load_draft(game_id):
        Upkeep(service).do(draft)


def _on_a_game(service: Service, step: Callable[[GameDraft], bool]) -> Handler:
    """`step` decides from the game as it stands, and ends in one compare-and-set.

    So it may run twice, or die at any point, and still take effect once.
    """

    def handle(lease: Lease) -> None:
        for _ in range(MOST_TRIES):
            draft = service.games.load_draft(lease.job.subject)
            if draft is None:
                lease.finish()
                return
            with service.quota.charging(draft.game.header.client, "exempt"):
                if step(draft) or not lease.renew():
                    return

    return handle


def _close_account(service: Service, lease: Lease) -> None:
    with service.quota.charging("", "exempt"):
        service.closer.finish_closing(lease)


def _receivers(service: Service) -> dict[OutboxEntry, outbox.Receiver]:
    return {
        TO_LADDER: LadderRecorder(service.games, service.players, service.ladder),
        TO_TOURNAMENT: Reporter(service.games, service.tournaments),
    }


def _courier(service: Service) -> Courier:
    deliveries = Deliveries(service.connection, service.games, service.players, service.quota)
    return Courier(deliveries, service.settings.webhook_networks)


def _director(service: Service) -> Director:
    return Director(
        tournaments=service.tournaments,
        games=service.games,
        players=service.players,
        ladder_store=service.ladder,
        quota=service.quota,
        admit_game=partial(service.spend_rate_limit, "create"),
    )
