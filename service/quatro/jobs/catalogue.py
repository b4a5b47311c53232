"""This module lists every kind of job, and builds the handler for each."""

from collections.abc import Callable
from functools import partial

from quatro.games.jobs import (
    BOT_MOVE,
    CLOCK,
    DELIVERY,
    SEATING,
    TO_LADDER,
    TO_REMATCH_INVITEES,
    TO_TOURNAMENT,
    UPKEEP,
    OutboxEntry,
)
from quatro.games.repository import GameDraft
from quatro.jobs import migrations, outbox, seating, turns
from quatro.jobs.handlers import Handler, Handlers
from quatro.jobs.upkeep import Upkeep
from quatro.ladder.closing import CLOSING
from quatro.ladder.rematch_notices import RematchAnnouncer
from quatro.ladder.results import LadderRecorder
from quatro.model import Game
from quatro.service import Service
from quatro.store.queues import Lease
from quatro.tournaments.director import Director
from quatro.tournaments.reporting import Reporter
from quatro.tournaments.repository import TOURNAMENT_STEP
from quatro.webhooks.courier import Courier
from quatro.webhooks.deliveries import Deliveries
from quatro.webhooks.outcomes import OutcomeRecorder
from quatro.webhooks.player_jobs import ACCEPT_GAMES, SPREAD_WEBHOOK

MAX_ATTEMPTS = 5


def build_handlers(service: Service) -> Handlers:
    """Return the handlers of every kind of job, built on this service."""
    games = service.games
    outbox_handlers = {
        entry.kind: outbox.make_handler(service, entry, receiver)
        for entry, receiver in _outbox_receivers(service).items()
    }
    return Handlers(
        {
            CLOCK: _game_handler(service, partial(turns.enforce_clock, games)),
            BOT_MOVE: _game_handler(service, partial(turns.move_for_bot, games)),
            SEATING: _game_handler(
                service, partial(seating.tend_waiting_game, games, service.matchmaker)
            ),
            UPKEEP: _game_handler(service, Upkeep(service).run),
            CLOSING: partial(_close_account, service),
            DELIVERY: _build_courier(service).handle,
            SPREAD_WEBHOOK: service.player_webhooks.spread,
            ACCEPT_GAMES: service.player_webhooks.accept_games,
            TOURNAMENT_STEP: _build_director(service).step,
            migrations.MIGRATION: partial(migrations.take_step, service),
            **outbox_handlers,
        },
        in_bulk={BOT_MOVE: partial(turns.move_for_bots, games)},
    )


def delete_game(service: Service, game_id: str) -> None:
    """Delete a game at once, aborting it if it is unfinished.

    This marks the game as deleted, and then does what the workers would: it delivers the game's
    outbox entries, and removes the game.
    """

    def mark_deleted(game: Game, now: int) -> int:
        game.mark_deleted(now)
        return 0

    service.games.change(game_id, mark_deleted)
    for entry, receiver in _outbox_receivers(service).items():
        outbox.deliver(service, entry, receiver, game_id)
    while draft := service.games.load_draft(game_id):
        Upkeep(service).run(draft)


def _game_handler(service: Service, step: Callable[[GameDraft], bool]) -> Handler:
    """Return a job handler that loads the job's game and calls `step` with a draft of it.

    `step` decides from the game as it stands, and ends in one compare-and-set, so it may run twice
    or die at any point and still take effect once. If it returns False, which means a conflict, it
    is called again with a fresh draft.
    """

    def handle(lease: Lease) -> None:
        for _ in range(MAX_ATTEMPTS):
            draft = service.games.load_draft(lease.job.subject)
            if draft is None:
                lease.finish()
                return
            with service.quota.charging(draft.game.header.client, "exempt"):
                if step(draft) or not lease.renew():
                    return

    return handle


def _close_account(service: Service, lease: Lease) -> None:
    """Run the job that finishes closing an account, exempt from any storage quota."""
    with service.quota.charging("", "exempt"):
        service.closer.finish_closing(lease)


def _outbox_receivers(service: Service) -> dict[OutboxEntry, outbox.Receiver]:
    """Return the receiver that each kind of outbox entry is delivered to."""
    return {
        TO_LADDER: LadderRecorder(service.games, service.players, service.ladder),
        TO_TOURNAMENT: Reporter(service.games, service.tournaments),
        TO_REMATCH_INVITEES: RematchAnnouncer(service.games, service.players, service.ladder),
    }


def _build_courier(service: Service) -> Courier:
    deliveries = Deliveries(service.games, service.players)
    recorder = OutcomeRecorder(service.connection, service.games, service.players, deliveries)
    return Courier(deliveries, recorder, service.settings.webhook_networks)


def _build_director(service: Service) -> Director:
    return Director(
        tournaments=service.tournaments,
        games=service.games,
        players=service.players,
        ladder_store=service.ladder,
        quota=service.quota,
        admit_game=partial(service.spend_rate_limit, "create"),
    )
