"""This module closes a player's account.

A job finishes the work, so that no crash can leave the player's games waiting.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

from quatro.errors import Code, Damaged, Refusal
from quatro.games import rematches
from quatro.games.repository import GameRepository
from quatro.model import Game
from quatro.players.registry import PlayerRegistry
from quatro.store import keys, lobby
from quatro.store.players import Account
from quatro.store.queues import GENERAL, JobKind, JobSchedule, Lease

CLOSING = JobKind("closing", GENERAL)
# After this long, any request that was under way with the token has been committed.
IN_FLIGHT_GRACE_MS = 5000
MAX_GAMES_PER_STEP = 100  # One step, such as the one before the response, leaves this many games.


class AccountCloser:
    """Closes accounts, and takes their players out of their games and tournaments."""

    def __init__(
        self,
        games: GameRepository,
        players: PlayerRegistry,
        schedule: JobSchedule,
        *,
        leave_tournaments: Callable[[str, Callable[[], object]], None],
    ) -> None:
        """Set up the closer with a function that takes a player out of every tournament.

        `leave_tournaments` gets the name, and a function to call between steps. It is passed in
        because the ladder may not import the tournaments.
        """
        self._leave_tournaments = leave_tournaments
        self._games = games
        self._players = players
        self._schedule = schedule

    def close(self, name: str, pause: Callable[[], None] = lambda: None) -> None:
        """Close a player's account, start leaving their games, and schedule a job for the rest.

        `pause` is called between games. Raises a Refusal for an unknown player or a built-in bot.
        """
        account = self._players.get(name)
        if account.standing.is_bot:
            raise Refusal(Code.FORBIDDEN, "The service's bots stay", params={"reason": "bot"})
        name = account.standing.name
        self._decline_rematches(name, pause)
        job = CLOSING.job(keys.bucket_for(name) + name)
        self._schedule.add(job, due=self._schedule.clock.now() + IN_FLIGHT_GRACE_MS)
        while not self._players.store.close(account):
            account = self._players.get(name)
        self._leave_games(name, pause)

    def finish_closing(self, lease: Lease) -> None:
        """Take a closed account out of another batch of its games, as the closing job's handler.

        The job falls due again at once if there may be more games, and is otherwise finished.
        """
        name = lease.job.subject[2:]
        (account,) = self._players.get_many([name])
        if isinstance(account, Account) and account.closed and self._leave_games(name, lease.renew):
            lease.postpone(0)
        else:
            lease.finish()

    def _decline_rematches(self, name: str, between_steps: Callable[[], object]) -> None:
        """Decline the latest rematches that were offered to a player, so that no offer lingers.

        Only the player's Notices name those games, and closing the account erases them.
        """
        caller = self._players.caller_named(name)
        notices = self._players.store.notices_of(name)
        offered = [each.game for each in notices if each.type == "rematch_offered" and each.game]
        for game_id in dict.fromkeys(offered[-MAX_GAMES_PER_STEP:]):
            with _skip_missing_or_damaged():
                rematches.decline(self._games, caller, game_id)
            between_steps()

    def _leave_games(self, name: str, between_steps: Callable[[], object]) -> bool:
        """Take a player out of their tournaments, and out of one batch of games and invitations.

        Returns True if there may be more games or invitations left.
        """

        def leave_or_decline(game: Game, now: int) -> int:
            seat = game.header.seat_by_occupant.get(f"@{name}")
            if seat is not None and not game.result:
                game.leave(seat, now)
            elif name in game.pending_invitees:
                game.decline_invitation(name, now)
            return 0

        self._leave_tournaments(name, between_steps)
        has_more = False
        for kind in ("games", "invitations"):
            game_set = self._players.store.game_set(kind, name)
            sort_keys = list(
                islice(game_set.newest_first(None, MAX_GAMES_PER_STEP), MAX_GAMES_PER_STEP)
            )
            has_more |= len(sort_keys) == MAX_GAMES_PER_STEP
            for game_id in map(lobby.id_from_sort_key, sort_keys):
                with _skip_missing_or_damaged():
                    self._games.change(game_id, leave_or_decline)
                game_set.remove(
                    [game_id], created_until=self._games.clock.now() + IN_FLIGHT_GRACE_MS
                )
                between_steps()
        return has_more


@contextmanager
def _skip_missing_or_damaged() -> Iterator[None]:
    """Return a context manager that suppresses the Refusal for a missing or damaged game."""
    try:
        yield
    except Refusal as refusal:
        if refusal.code is not Code.NOT_FOUND and not isinstance(refusal, Damaged):
            raise
