"""This module records how a delivery went, and plays the move in its answer."""

from typing import TypeAlias

from quatro.errors import Refusal
from quatro.games import clocks, playing
from quatro.games.repository import MAX_ATTEMPTS, GameRepository
from quatro.model import Game
from quatro.model.webhook import END_OF_GAME, MAX_UNANSWERED_ATTEMPTS
from quatro.players import limits
from quatro.players.credentials import Caller
from quatro.players.registry import PlayerRegistry
from quatro.store import webhooks
from quatro.store.connection import Connection
from quatro.store.players import Account
from quatro.webhooks import protocol
from quatro.webhooks.deliveries import Deliveries, Delivery
from quatro.webhooks.sending import DeliveryFailed, WebhookAnswer, WebhookGone

Outcome: TypeAlias = WebhookAnswer | DeliveryFailed


class OutcomeRecorder:
    """Writes a delivery's outcome to the metrics, to its game and to its player's webhook."""

    def __init__(
        self,
        connection: Connection,
        games: GameRepository,
        players: PlayerRegistry,
        deliveries: Deliveries,
    ) -> None:
        self._connection = connection
        self._games = games
        self._players = players
        self._deliveries = deliveries

    def record(self, delivery: Delivery, outcome: Outcome, receiver_ms: int) -> None:
        """Record a delivery's answer or failure, and play the move if the answer has one.

        `receiver_ms` is how long the receiver took. The player is charged for that time alone.
        """
        webhooks.count_delivery(self._connection, failed=isinstance(outcome, DeliveryFailed))
        if isinstance(outcome, DeliveryFailed) and not delivery.target.has_answered:
            outcome = self._count_unanswered(delivery.target.client, outcome)
        for _ in range(MAX_ATTEMPTS):
            if self._try_to_record(delivery, outcome, receiver_ms):
                break
        if delivery.owner and isinstance(outcome, WebhookAnswer):
            # An answer counts as a look at the game.
            player = Caller(player=delivery.owner.standing.name)
            playing.note_tournament_attendance(self._games, player, delivery.game)

    def _count_unanswered(self, client: str, failure: DeliveryFailed) -> DeliveryFailed:
        """Count a failure against the address's `webhook` rate limit, and return the failure.

        Over the limit it returns WebhookGone, which gives the webhook up. Otherwise each new game
        could try a stranger's URL several more times.
        """
        settings, now = self._games.settings, self._games.clock.now()
        try:
            limits.spend(self._connection, settings, "webhook", client, now)
        except Refusal:
            return WebhookGone(str(failure))
        return failure

    def _try_to_record(self, delivery: Delivery, outcome: Outcome, receiver_ms: int) -> bool:
        """Commit the outcome to the game as it is now, or return False after a conflict.

        The outcome is ignored if the webhook, or the token that set it, has changed since the
        delivery was sent.
        """
        draft, seat = self._games.load_draft(delivery.game.id), delivery.seat
        held = draft and draft.game.webhook_of(seat)
        if not draft or not held or held.id != delivery.target.id:
            return True
        game, now = draft.game, self._games.clock.now()
        target, owner = self._deliveries.find_target(game, seat)
        if target is None:  # The job falls due again, and finds what has taken its place.
            return self._deliveries.commit_and_reschedule(draft, seat)
        if game.turn == seat and (due_at := clocks.delivery_due_at(game, seat)):
            game.add_pause(due_at, now - receiver_ms)

        if isinstance(outcome, WebhookAnswer):
            error, gives_up = _apply_answer(game, delivery, outcome, now), False
        else:
            is_last_try = not target.has_answered and held.failures + 1 >= MAX_UNANSWERED_ATTEMPTS
            error, gives_up = str(outcome), is_last_try or isinstance(outcome, WebhookGone)
            _apply_failure(game, delivery, outcome, now, gives_up=gives_up)
        if not self._deliveries.commit_and_reschedule(draft, seat):
            return False
        if owner and held.is_link:
            self._update_player_webhook(owner, held.id, outcome, error, gives_up=gives_up)
        return True

    def _update_player_webhook(
        self,
        account: Account,
        webhook_id: str,
        outcome: Outcome,
        error: str | None,
        *,
        gives_up: bool,
    ) -> None:
        """Record an outcome on the player's own webhook, unless that has been changed since."""
        store = self._players.store
        for _ in range(MAX_ATTEMPTS):
            old = account.active_webhook
            if not old or old.id != webhook_id:
                return
            if isinstance(outcome, WebhookAnswer):
                new = old.after_answer_in_any_game(error)
            else:
                new = old.after_failure(str(outcome))
                new = new.as_given_up() if gives_up else new
            with self._games.quota.charging(old.client, "exempt"):
                if new == old or store.replace_webhook(account, new):
                    return
            account = store.account(account.standing.name) or account


def _apply_failure(
    game: Game, delivery: Delivery, failure: DeliveryFailed, now: int, *, gives_up: bool
) -> None:
    """Count a failure on the seat's webhook, and either schedule a retry or give the webhook up."""
    seat = delivery.seat
    failed = game.header.webhooks[seat].after_failure(str(failure))
    if gives_up:
        game.set_webhook(seat, None if failed.is_link else failed.as_given_up(), sealed=None)
        return
    retried = failed.with_retry_scheduled(
        delivery.turn, now, retry_after_ms=failure.retry_after_ms, deadline=game.deadline
    )
    game.update_webhook(seat, retried)


def _apply_answer(game: Game, delivery: Delivery, answer: WebhookAnswer, now: int) -> str | None:
    """Play an answer's move and mark its turn as told. Return its error, if it has one."""
    seat, version = delivery.seat, game.version
    error = answer.error or _play_move(game, delivery, answer.body, now)
    # If the webhook's own move has not ended its turn, it must be asked again.
    told = delivery.turn if game.version == version else ""
    answered = game.header.webhooks[seat].after_answer(error)
    game.update_webhook(seat, answered.with_turn_done(told, seen=delivery.game.version))
    return error


def _play_move(game: Game, delivery: Delivery, body: bytes, now: int) -> str | None:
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

    The game's version would not do, since an extended turn or a third seat's leaving also changes
    that.
    """
    assert game.match
    state = game.match.round
    return game.turn_label(seat), state.phase, state.hands[seat]
