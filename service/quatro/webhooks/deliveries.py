"""This module builds the message for a seat's webhook, and applies its answer to the game."""

from typing import NamedTuple

from quatro.errors import Refusal
from quatro.games import jobs, playing
from quatro.games.repository import MAX_ATTEMPTS, GameDraft, GameRepository
from quatro.model import Game
from quatro.model.webhook import END_OF_GAME, Webhook
from quatro.players import limits
from quatro.players.credentials import Caller, derive_token, digest
from quatro.players.registry import PlayerRegistry
from quatro.store import webhooks
from quatro.store.connection import Connection
from quatro.store.failures import StorageFull
from quatro.store.players import Account
from quatro.store.queues import Lease
from quatro.store.quota import Purpose, Quota
from quatro.views import projection, schemas
from quatro.webhooks import protocol
from quatro.webhooks.sending import ANSWER_SECONDS, DeliveryFailed, WebhookAnswer, WebhookGone


class Delivery(NamedTuple):
    """One message that a seat's webhook is owed, about a turn or the end of the game."""

    game: Game  # This is the state that the webhook is told of.
    seat: int
    turn: str
    webhook: Webhook
    owner: Account | None  # It is None for a guest's seat.

    @property
    def id(self) -> str:
        """Return the message's `webhook-id`, which stays the same until it is delivered."""
        parts = (self.webhook.id, self.game.id, self.seat, self.turn, self.webhook.seen)
        return f"msg_{digest(*map(str, parts))}"


class Deliveries:
    """Does the Redis side of webhook deliveries: it finds what is due, and records each outcome."""

    def __init__(
        self, connection: Connection, games: GameRepository, players: PlayerRegistry, quota: Quota
    ) -> None:
        self._connection = connection
        self._games = games
        self._players = players
        self._quota = quota

    def find_due(self, lease: Lease) -> Delivery | None:
        """Return the delivery that a leased webhook job should make now, or None.

        When it returns None, it has already finished or postponed the job. It also removes a
        webhook whose player has since replaced the token that set it.
        """
        game_id, _, number = lease.job.subject.partition(".")
        draft, seat = self._games.load_draft(game_id), int(number)
        if not draft or not (due := draft.before.needs.deliveries.get(seat)):
            lease.finish()
            return None
        if (wait_ms := due.retry_at - self._games.clock.now()) > 0:
            lease.postpone(wait_ms)
            return None
        occupied = dict(draft.game.header.occupied_seats)[seat]
        assert occupied.webhook
        owner = self._players.store.account(occupied.player) if occupied.player else None
        if occupied.player and (not owner or owner.proof != occupied.webhook.proof):
            # The token that set the webhook has been replaced, so the webhook ends.
            draft.game.set_webhook(seat, None, sealed=None)
            self._commit_and_reschedule(draft, seat, occupied.webhook.client, "exempt")
            return None
        return Delivery(draft.game, seat, due.turn, occupied.webhook, owner)

    def build_message(self, lease: Lease, webhook_id: str) -> tuple[Delivery, bytes] | None:
        """Read the game afresh, and return the job's delivery with the JSON body to post.

        Returns None if that webhook is no longer owed a delivery. A webhook that has replaced it
        has its own job.
        """
        delivery = self.find_due(lease)
        if not delivery or delivery.webhook.id != webhook_id:
            return None
        game, seat = delivery.game, delivery.seat
        time_left_ms = ANSWER_SECONDS * 1000
        if game.deadline is not None:
            time_left_ms = max(0, min(time_left_ms, game.deadline - self._games.clock.now()))
        message: schemas.Delivery = {
            "type": "game_finished" if game.result else "your_turn",
            "game": projection.game_view(game, seat),
            "events": projection.event_views(
                self._games.read_log(game, delivery.webhook.seen), seat
            ),
            "seconds": None if game.result else time_left_ms / 1000,
            "seed": int(derive_token(game.header.salt, f"seed {seat}", "")[:7], 16),
        }
        return delivery, projection.encode_json(message)

    def record_outcome(self, delivery: Delivery, outcome: WebhookAnswer | DeliveryFailed) -> None:
        """Record a delivery's answer or failure, and play the move if the answer has one.

        This updates the metrics, the seat's webhook and any player's webhook that it was copied
        from.
        """
        webhooks.count_delivery(self._connection, failed=isinstance(outcome, DeliveryFailed))
        if isinstance(outcome, DeliveryFailed) and not delivery.webhook.has_answered:
            outcome = self._count_failure(delivery.webhook.client, outcome)
        try:
            error = self._commit_outcome(delivery, outcome)
        except StorageFull:
            outcome = DeliveryFailed("The service had no room for its move")
            error = self._commit_outcome(delivery, outcome)
        if delivery.owner and isinstance(outcome, WebhookAnswer):
            # An answer counts as a look at the game.
            player = Caller(player=delivery.owner.standing.name)
            playing.note_tournament_attendance(self._games, player, delivery.game)
        if delivery.owner:
            self._update_player_webhook(delivery, outcome, error)

    def _count_failure(self, client: str, failure: DeliveryFailed) -> DeliveryFailed:
        """Count a failure against the address's `webhook` rate limit, and return the failure.

        Over the limit it returns WebhookGone, which drops the webhook. Otherwise each new seat's
        copy of one webhook could try a stranger's URL several times.
        """
        settings, now = self._games.settings, self._games.clock.now()
        try:
            limits.spend(self._connection, settings, "webhook", client, now)
        except Refusal:
            return WebhookGone(str(failure))
        return failure

    def _commit_outcome(
        self, delivery: Delivery, outcome: WebhookAnswer | DeliveryFailed
    ) -> str | None:
        """Commit the webhook's progress to the game, together with the answer's move if it has one.

        Returns the error to show to the webhook's owner, or None if there was none.
        """
        seat, turn, error = delivery.seat, delivery.turn, None
        for _ in range(MAX_ATTEMPTS):
            draft, now = self._games.load_draft(delivery.game.id), self._games.clock.now()
            webhook = draft and draft.game.webhook_of(seat)
            if not draft or not webhook or webhook.id != delivery.webhook.id:
                break
            game, version = draft.game, draft.game.version
            if isinstance(outcome, DeliveryFailed):
                error = str(outcome)
                if isinstance(outcome, WebhookGone) or not (
                    webhook := webhook.after_failure(error)
                ):
                    game.set_webhook(seat, None, sealed=None)
                else:
                    game.update_webhook(seat, webhook.with_retry_scheduled(turn, now))
            else:
                error = outcome.error or _play_answer(game, delivery, outcome.body, now)
                # If the webhook's own move has not ended its turn, it must be asked again.
                told = turn if game.version == version else ""
                updated = webhook.after_answer(error).with_turn_done(
                    told, seen=delivery.game.version
                )
                game.update_webhook(seat, updated)
            purpose: Purpose = "exempt" if game.version == version else "running"
            if self._commit_and_reschedule(draft, seat, delivery.webhook.client, purpose):
                break
        return error

    def _commit_and_reschedule(
        self, draft: GameDraft, seat: int, client: str, purpose: Purpose
    ) -> bool:
        """Commit the draft, and reschedule or remove the seat's webhook job in place of its lease.

        Returns False if the game has changed since the draft was read.
        """
        due = jobs.due_deliveries(draft.game).get(seat)
        with self._quota.charging(client, purpose):
            return self._games.commit(draft, also=[jobs.delivery_change(draft.game, seat, due)])

    def _update_player_webhook(
        self, delivery: Delivery, outcome: WebhookAnswer | DeliveryFailed, error: str | None
    ) -> None:
        """Record a delivery's outcome on the player's own webhook, if the seat's is a copy of that.

        A player's webhook shares the fate of its copies, so a failure here can remove it.
        """
        assert delivery.owner
        old, new = delivery.owner.webhook, None
        if not old or old.id != delivery.webhook.id:
            return
        if isinstance(outcome, WebhookAnswer):
            # An error about a wrong move stays on show, since the game may be lost before anyone
            # looks.
            new = old.after_answer(error or (None if old.failures else old.last_error))
        elif not isinstance(outcome, WebhookGone):
            new = old.after_failure(str(outcome))
        if new != old:
            with self._quota.charging(old.client, "exempt"):
                self._players.store.replace_webhook(delivery.owner, new)


def _play_answer(game: Game, delivery: Delivery, body: bytes, now: int) -> str | None:
    """Play the move in a webhook's answer, and return an error message if the move is bad.

    The answer is ignored if it has no move, or if the seat's position has changed since the
    delivery.
    """
    seat = delivery.seat
    if delivery.turn == END_OF_GAME or _position(game, seat) != _position(delivery.game, seat):
        return None
    try:
        if move := protocol.parse_answer(body):
            game.play(seat, move, now)
    except ValueError as error:
        return f"Its answer was no move: {error}"
    except Refusal as refusal:
        return f"Its move was illegal: {refusal.detail}"
    return None


def _position(game: Game, seat: int) -> object:
    """Return a value that changes when the seat's turn, phase or hand does, to spot stale answers.

    The game's version would not do, since a restarted clock or a third seat's leaving also changes
    that.
    """
    assert game.match
    state = game.match.round
    return game.turn_label(seat), state.phase, state.hands[seat]
