"""The jobs that act for a player's own webhook: they reach games under way, and accept games."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from quatro.errors import Refusal, Unreadable
from quatro.games import challenges, lists, rematches, seating, webhooks
from quatro.games.repository import GameRepository
from quatro.games.seating import Applicant
from quatro.model import Game
from quatro.model.webhook import Webhook
from quatro.players.attempts import UNKEYED_ATTEMPT
from quatro.players.credentials import Caller
from quatro.players.registry import PlayerRegistry, caller_for
from quatro.store import keys, notices
from quatro.store.connection import Connection
from quatro.store.failures import StorageFull, StorageUnavailable
from quatro.store.players import Account
from quatro.store.queues import GENERAL, JobKind, JobSchedule, Lease
from quatro.store.quota import RETRY_AFTER_SECONDS

SPREAD_WEBHOOK = JobKind("spread_webhook", GENERAL)
ACCEPT_GAMES = JobKind("accept_games", GENERAL)

# After this long, any request that began before a webhook was set has taken its seat.
SPREAD_AGAIN_MS = 5000
# A challenge that found the player busy is looked at again after this long, or when a game ends.
BUSY_RECHECK_MS = 30_000
MAX_REMATCH_OFFERS_READ = 20


class PlayerWebhookJobs:
    """Schedules and runs the jobs `SPREAD_WEBHOOK` and `ACCEPT_GAMES`, which are about a player."""

    def __init__(
        self,
        connection: Connection,
        games: GameRepository,
        players: PlayerRegistry,
        schedule: JobSchedule,
    ) -> None:
        self._connection = connection
        self._games = games
        self._players = players
        self._schedule = schedule
        self._quota = games.quota

    def set_webhook(self, caller: Caller, webhook: Webhook) -> None:
        """Set a player's webhook, and have it reach their games and accept their challenges."""
        name = caller.player or ""
        kinds = [SPREAD_WEBHOOK, ACCEPT_GAMES] if webhook.accept_challenges else [SPREAD_WEBHOOK]
        # The jobs are scheduled beforehand too, in case this process dies right after the change.
        for kind in kinds:
            self._schedule_for(name, kind, delay_ms=SPREAD_AGAIN_MS)
        self._players.set_webhook(caller, webhook)
        for kind in kinds:
            self._schedule_for(name, kind)

    def wake_acceptors(self, game: Game) -> None:
        """Have offers looked at for those who accept them, and whom this game invites or frees."""
        names = game.header.player_names if game.result else game.pending_invitees
        for account in self._players.store.accounts(names):
            webhook = account.active_webhook if isinstance(account, Account) else None
            if isinstance(account, Account) and webhook and webhook.accept_challenges:
                self._schedule_for(account.standing.name, ACCEPT_GAMES)

    def spread(self, lease: Lease) -> None:
        """Link each of the player's seats that has no webhook of its own to their present one."""
        began_at = self._games.clock.now()
        if not (found := self._active_webhook(lease)):
            return
        caller, webhook = found
        with self._quota.charging(webhook.client, "exempt"):
            for game in lists.iter_unfinished(self._games, self._players, caller):
                with suppress(Unreadable):
                    webhooks.follow_player_webhook(self._games, game.id, caller)
                if not lease.renew():
                    return
        if (wait_ms := webhook.set_at + SPREAD_AGAIN_MS - began_at) > 0:
            lease.postpone(wait_ms)
        else:
            lease.finish()

    def accept_games(self, lease: Lease) -> None:
        """Accept the player's challenges and rematches, the oldest first, while there is room.

        One job does this for each player, so that two offers cannot both take the last place.
        """
        if not (found := self._active_webhook(lease)):
            return
        caller, webhook = found
        unfinished = lists.iter_unfinished(self._games, self._players, caller)
        room = webhook.accept_challenges - len([*islice(unfinished, webhook.accept_challenges)])
        applicant = Applicant(
            caller=caller,
            attempt=UNKEYED_ATTEMPT,
            client=webhook.client,
            spend=lambda limit, client: None,  # The challengers' own limits bound these joins.
        )
        offers = self._open_offers(caller) if webhook.accept_challenges else []
        for offer in sorted(offers, key=lambda game: game.header.created_at):
            if room <= 0:
                lease.postpone(BUSY_RECHECK_MS)
                return
            try:
                room -= self._accept(applicant, offer)
            except StorageFull:
                lease.postpone(1000 * RETRY_AFTER_SECONDS)
                return
        lease.finish()

    def _active_webhook(self, lease: Lease) -> tuple[Caller, Webhook] | None:
        """Return the job's player and their webhook. If none is active, finish the job instead."""
        (account,) = self._players.store.accounts([lease.job.subject[2:]])
        if not isinstance(account, Account) or not (webhook := account.active_webhook):
            lease.finish()
            return None
        return caller_for(account), webhook

    def _schedule_for(self, name: str, kind: JobKind, delay_ms: int = 0) -> None:
        """Schedule a job of this kind about a player."""
        job = kind.job(keys.bucket_for(name) + name)
        self._schedule.add(job, due=self._games.clock.now() + delay_ms)

    def _open_offers(self, caller: Caller) -> Iterator[Game]:
        """Yield the waiting challenges and rematches that have a free seat for the player."""
        name = caller.player or ""
        read_page = partial(challenges.list_invitations, self._games, self._players, name)
        yield from read_page(limit=challenges.MAX_OPEN_INVITATIONS, cursor=None).items
        _, received = notices.read(self._connection, name, after=0)
        offers = [each.game for each in received.values() if each.type == "rematch_offered"]
        old_games = self._games.get_many([*filter(None, set(offers[-MAX_REMATCH_OFFERS_READ:]))])
        rematch_ids = [game.header.rematch for game in old_games if isinstance(game, Game)]
        for game in self._games.get_many([*filter(None, rematch_ids)]):
            if not isinstance(game, Game) or game.status != "waiting":
                continue
            if name not in game.header.player_names:
                yield game

    def _accept(self, applicant: Applicant, offer: Game) -> bool:
        """Take the player's seat in a challenge or a rematch. Return False if it is gone."""
        games, players = self._games, self._players
        try:
            with self._quota.charging(applicant.client, "new"):
                if old_id := offer.header.rematch_of:
                    rematches.accept(games, players, applicant, games.get(old_id), offer.id)
                else:
                    seating.join(games, players, applicant, offer.id)
        except StorageUnavailable:
            raise
        except Refusal:
            return False
        return True
