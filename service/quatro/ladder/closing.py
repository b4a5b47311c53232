"""Closing an account. A job sees it through, so that no crash can leave its games waiting."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

from quatro.errors import Code, Damaged, Refusal
from quatro.games.repository import GameRepository
from quatro.model import Game
from quatro.players.registry import PlayerRegistry
from quatro.store import keys, lobby
from quatro.store.players import Account
from quatro.store.queues import GENERAL, JobKind, JobSchedule, Lease

CLOSING = JobKind("closing", GENERAL)
AFTER_MILLISECONDS = 5000  # by then, any request that was under way with the token has landed
MAX_GAMES_PER_STEP = 100  # games that are left before the answer


class AccountCloser:
    def __init__(
        self,
        games: GameRepository,
        players: PlayerRegistry,
        schedule: JobSchedule,
        *,
        leave_tournaments: Callable[[str, Callable[[], object]], None],
    ) -> None:
        """`also` takes a name out of whatever stands above the ladder."""
        self._also = leave_tournaments
        self._games = games
        self._players = players
        self._schedule = schedule

    def close(self, name: str, pause: Callable[[], None] = lambda: None) -> None:
        account = self._players.get(name)
        if account.standing.is_bot:
            raise Refusal(Code.FORBIDDEN, "The service's bots stay", params={"reason": "bot"})
        name = account.standing.name
        job = CLOSING.job(keys.bucket_for(name) + name)
        self._schedule.add(job, due=self._schedule.clock.now() + AFTER_MILLISECONDS)
        while not self._players.store.close(account):
            account = self._players.get(name)
        self._leave_games(name, pause)

    def finish_closing(self, lease: Lease) -> None:
        name = lease.job.subject[2:]
        (account,) = self._players.accounts([name])
        if isinstance(account, Account) and account.closed and self._leave_games(name, lease.renew):
            lease.postpone(0)
        else:
            lease.finish()

    def _leave_games(self, name: str, between: Callable[[], object]) -> bool:
        """True if there may be more."""

        def go(game: Game, now: int) -> int:
            seat = game.header.seat_by_occupant.get(f"@{name}")
            if seat is not None and not game.result:
                game.leave(seat, now)
            elif name in game.pending_invitees:
                game.decline_invitation(name, now)
            return 0

        self._also(name, between)
        has_more = False
        for kind in ("games", "invitations"):
            listed = self._players.store.game_set(kind, name)
            places = list(islice(listed.newest_first(None, MAX_GAMES_PER_STEP), MAX_GAMES_PER_STEP))
            has_more |= len(places) == MAX_GAMES_PER_STEP
            for game_id in map(lobby.id_from_sort_key, places):
                with _if_it_is_there():
                    self._games.change(game_id, go)
                listed.remove([game_id], created_until=self._games.clock.now() + AFTER_MILLISECONDS)
                between()
        return has_more


@contextmanager
def _if_it_is_there() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.code is not Code.NOT_FOUND and not isinstance(refusal, Damaged):
            raise
