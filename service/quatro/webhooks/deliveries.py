"""This module finds the delivery that a seat's webhook is owed, and builds its message."""

from typing import NamedTuple

from quatro.games import clocks, jobs, reservations, webhooks
from quatro.games.repository import GameDraft, GameRepository
from quatro.model import Game
from quatro.model.webhook import Webhook
from quatro.players.credentials import Caller, derive_token, digest
from quatro.players.registry import PlayerRegistry, caller_for
from quatro.store.players import Account
from quatro.store.queues import Lease
from quatro.store.quota import RETRY_AFTER_SECONDS
from quatro.views import projection, schemas
from quatro.webhooks.sending import ANSWER_SECONDS


class Delivery(NamedTuple):
    """One message that a seat's webhook is owed, about a turn or the end of the game."""

    game: Game  # This is the state that the webhook is told of.
    seat: int
    turn: str
    progress: Webhook  # This is what the seat holds: its own webhook, or a link to its player's.
    target: Webhook  # This is the webhook that has the URL.
    owner: Account | None  # It is None for a guest's seat.

    @property
    def id(self) -> str:
        """Return the message's `webhook-id`, which stays the same until it is delivered."""
        parts = (self.target.id, self.game.id, self.seat, self.turn, self.progress.seen)
        return f"msg_{digest(*map(str, parts))}"


class Message(NamedTuple):
    """A delivery with the JSON body to post, and the seconds that its receiver has to answer."""

    delivery: Delivery
    body: bytes
    seconds: float


class Deliveries:
    """Reads what is due from Redis, for the courier to post."""

    def __init__(self, games: GameRepository, players: PlayerRegistry) -> None:
        self._games = games
        self._players = players

    def find_due(self, lease: Lease) -> Delivery | None:
        """Return the delivery that a leased webhook job should make now, or None.

        When it returns None, it has already finished or rescheduled the job.
        """
        game_id, _, number = lease.job.subject.partition(".")
        draft, seat = self._games.load_draft(game_id), int(number)
        if not draft or not (due := draft.before.needs.deliveries.get(seat)):
            lease.finish()
            return None
        game, now = draft.game, self._games.clock.now()
        target, owner = self.find_target(game, seat)
        if target is None:
            webhooks.link_to_player(game, seat, caller_for(owner) if owner else Caller(), now)
            if not self.commit_and_reschedule(draft, seat):
                lease.postpone(0)
        elif due.retry_at > now:
            lease.postpone(due.retry_at - now)
        elif self._must_wait_for_room(game):
            lease.postpone(1000 * RETRY_AFTER_SECONDS)  # Its clock stands still until it is asked.
        else:
            return Delivery(game, seat, due.turn, game.header.webhooks[seat], target, owner)
        return None

    def find_target(self, game: Game, seat: int) -> tuple[Webhook | None, Account | None]:
        """Return the webhook that has a seat's URL, and the account of the seat's player, if any.

        The webhook is None if what the seat holds is out of date: a link to a webhook that has been
        changed or given up, or its own one whose token has been replaced.
        """
        held, name = game.header.webhooks[seat], dict(game.header.occupied_seats)[seat].player
        if not name:
            return held, None
        if not (owner := self._players.store.account(name)):
            return None, None
        if not held.is_link:
            return (held if held.proof == owner.proof else None), owner
        present = owner.active_webhook
        return (present if present and present.id == held.id else None), owner

    def build_message(self, lease: Lease, webhook_id: str) -> Message | None:
        """Read the game afresh, and return the message that the job should post.

        Returns None if that webhook is no longer owed a delivery. A webhook that has replaced it
        has its own job.
        """
        delivery = self.find_due(lease)
        if not delivery or delivery.target.id != webhook_id:
            return None
        game, seat, now = delivery.game, delivery.seat, self._games.clock.now()
        seconds: float = ANSWER_SECONDS
        if game.deadline is not None and game.deadline - now < 1000 * seconds:
            deadline = clocks.read_clock(self._games, game, now).deadline
            seconds = max(0, min(seconds, (deadline - now) / 1000))
        view: schemas.Delivery = {
            "type": "game_finished" if game.result else "your_turn",
            "game": projection.game_view(game, seat),
            "events": projection.event_views(
                self._games.read_log(game, delivery.progress.seen), seat
            ),
            "seconds": None if game.result else seconds,
            "seed": int(derive_token(game.header.salt, f"seed {seat}", "")[:7], 16),
        }
        return Message(delivery, projection.encode_json(view), seconds)

    def commit_and_reschedule(self, draft: GameDraft, seat: int) -> bool:
        """Commit the draft, and reschedule or remove the seat's webhook job in place of its lease.

        Returns False if the game has changed since the draft was read.
        """
        game = draft.game
        changes = [jobs.delivery_change(game, seat, jobs.due_deliveries(game).get(seat))]
        if game.deadline is not None and game.deadline <= self._games.clock.now():
            changes.append(jobs.job_change(game, jobs.CLOCK, game.deadline))  # It may run again.
        with self._games.quota.charging(game.header.client, "exempt"):
            return self._games.commit(draft, also=changes)

    def _must_wait_for_room(self, game: Game) -> bool:
        """Return True if the game is in play, and there is no memory for its next move."""
        return (
            not game.result
            and reservations.has_outgrown(game)
            and not self._games.quota.has_room(game.header.client, "running")
        )
