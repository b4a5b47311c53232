"""What a seat's webhook is to be told, and what its answer does to the game."""

from typing import NamedTuple

from quatro.errors import Refusal
from quatro.games import jobs, playing
from quatro.games.repository import MOST_TRIES, GameDraft, GameRepository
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
from quatro.webhooks.sending import ANSWER_SECONDS, Failed, Gone, WebhookAnswer


class Delivery(NamedTuple):
    game: Game  # as it is told
    seat: int
    turn: str
    webhook: Webhook
    owner: Account | None  # for a registered player's seat

    @property
    def id(self) -> str:
        """The same until it has been delivered."""
        parts = (self.webhook.id, self.game.id, self.seat, self.turn, self.webhook.seen)
        return f"msg_{digest(*map(str, parts))}"


class Deliveries:
    def __init__(
        self, connection: Connection, games: GameRepository, players: PlayerRegistry, quota: Quota
    ) -> None:
        self._connection = connection
        self._games = games
        self._players = players
        self._quota = quota

    def due(self, lease: Lease) -> Delivery | None:
        """With none, it has seen to the job."""
        game_id, _, number = lease.job.subject.partition(".")
        draft, seat = self._games.load_draft(game_id), int(number)
        if not draft or not (need := draft.before.needs.deliveries.get(seat)):
            lease.finish()
            return None
        if (wait := need.retry_at - self._games.clock.now()) > 0:
            lease.postpone(wait)
            return None
        taken = dict(draft.game.header.occupied_seats)[seat]
        assert taken.webhook
        owner = self._players.store.account(taken.player) if taken.player else None
        if taken.player and (not owner or owner.proof != taken.webhook.proof):
            draft.game.set_webhook(seat, None, sealed=None)  # its token has been replaced
            self._commit(draft, seat, taken.webhook.client, "exempt")
            return None
        return Delivery(draft.game, seat, need.turn, taken.webhook, owner)

    def write(self, lease: Lease, webhook_id: str) -> tuple[Delivery, bytes] | None:
        """None if that webhook is due no more. One that has replaced it has its own job."""
        delivery = self.due(lease)
        if not delivery or delivery.webhook.id != webhook_id:
            return None
        game, seat = delivery.game, delivery.seat
        left = ANSWER_SECONDS * 1000
        if game.deadline is not None:
            left = max(0, min(left, game.deadline - self._games.clock.now()))
        message: schemas.Delivery = {
            "type": "game_finished" if game.result else "your_turn",
            "game": projection.game_view(game, seat),
            "events": projection.event_views(
                self._games.read_log(game, delivery.webhook.seen), seat
            ),
            "seconds": None if game.result else left / 1000,
            "seed": int(derive_token(game.header.salt, f"seed {seat}", "")[:7], 16),
        }
        return delivery, projection.encode_json(message)

    def settle(self, delivery: Delivery, outcome: WebhookAnswer | Failed) -> None:
        webhooks.count_delivery(self._connection, failed=isinstance(outcome, Failed))
        if isinstance(outcome, Failed) and not delivery.webhook.has_answered:
            outcome = self._unless_over_the_limit(delivery.webhook.client, outcome)
        try:
            error = self._note(delivery, outcome)
        except StorageFull:
            error = self._note(delivery, outcome := Failed("The service had no room for its move"))
        if delivery.owner and isinstance(
            outcome, WebhookAnswer
        ):  # which counts as a look at the game
            player = Caller(player=delivery.owner.standing.name)
            playing.attend(self._games, player, delivery.game)
        if delivery.owner:
            self._note_for_owner(delivery, outcome, error)

    def _unless_over_the_limit(self, client: str, failure: Failed) -> Failed:
        """Or each new seat's copy of one webhook could try a stranger's URL several times."""
        settings, now = self._games.settings, self._games.clock.now()
        try:
            limits.spend(self._connection, settings, "webhook", client, now)
        except Refusal:
            return Gone(str(failure))
        return failure

    def _note(self, delivery: Delivery, outcome: WebhookAnswer | Failed) -> str | None:
        """Commits the move, if there is one, with the webhook's progress. Returns any error."""
        seat, turn, error = delivery.seat, delivery.turn, None
        for _ in range(MOST_TRIES):
            draft, now = self._games.load_draft(delivery.game.id), self._games.clock.now()
            webhook = draft and draft.game.webhook_of(seat)
            if not draft or not webhook or webhook.id != delivery.webhook.id:
                break
            game, version = draft.game, draft.game.version
            if isinstance(outcome, Failed):
                error = str(outcome)
                if isinstance(outcome, Gone) or not (webhook := webhook.after_failure(error)):
                    game.set_webhook(seat, None, sealed=None)
                else:
                    game.update_webhook(seat, webhook.with_retry_scheduled(turn, now))
            else:
                error = outcome.error or _play(game, delivery, outcome.body, now)
                # If its own move has left the turn going on, it is asked again.
                told = turn if game.version == version else ""
                done = webhook.after_answer(error).with_turn_done(told, seen=delivery.game.version)
                game.update_webhook(seat, done)
            purpose: Purpose = "exempt" if game.version == version else "running"
            if self._commit(draft, seat, delivery.webhook.client, purpose):
                break
        return error

    def _commit(self, draft: GameDraft, seat: int, client: str, purpose: Purpose) -> bool:
        """It also replaces the job's lease."""
        need = jobs.deliveries_of(draft.game).get(seat)
        with self._quota.charging(client, purpose):
            return self._games.commit(draft, also=[jobs.delivery_change(draft.game, seat, need)])

    def _note_for_owner(
        self, delivery: Delivery, outcome: WebhookAnswer | Failed, error: str | None
    ) -> None:
        """A player's own webhook shares the fate of its copies."""
        assert delivery.owner
        old, new = delivery.owner.webhook, None
        if not old or old.id != delivery.webhook.id:
            return
        if isinstance(outcome, WebhookAnswer):
            # A wrong move stays on show, since its game may be lost before anyone looks.
            new = old.after_answer(error or (None if old.failures else old.last_error))
        elif not isinstance(outcome, Gone):
            new = old.after_failure(str(outcome))
        if new != old:
            with self._quota.charging(old.client, "exempt"):
                self._players.store.replace_webhook(delivery.owner, new)


def _play(game: Game, delivery: Delivery, body: bytes, now: int) -> str | None:
    """Returns what is wrong with the move."""
    if delivery.turn == END_OF_GAME or _position(game, delivery.seat) != _position(*delivery[:2]):
        return None
    try:
        if move := protocol.parse_answer(body):
            game.play(delivery.seat, move, now)
    except ValueError as error:
        return f"Its answer was no move: {error}"
    except Refusal as refusal:
        return f"Its move was illegal: {refusal.detail}"
    return None


def _position(game: Game, seat: int) -> object:
    """Not the version, which a restarted clock or a third seat's leaving also changes."""
    assert game.match
    state = game.match.round
    return game.turn_label(seat), state.phase, state.hands[seat]
