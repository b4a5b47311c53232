"""Seeks rated games for a bot through the service's matchmaking."""

import logging
import time

from quatro_sdk.bot.games import ActiveGames
from quatro_sdk.client import Quatro
from quatro_sdk.errors import Conflict, InvalidRequest, NotFound, RateLimited
from quatro_sdk.models import Game

log = logging.getLogger("quatro_sdk")


class Seeker:
    """Holds a bot's one open seek, and hands the game to `active` when it starts."""

    def __init__(
        self, me: Quatro, active: ActiveGames, players: int, bot_after: float | None
    ) -> None:
        self._me, self._active = me, active
        self._players, self._bot_after = players, bot_after
        self._waiting: Game | None = None
        self._refused_until = 0.0

    @property
    def is_waiting(self) -> bool:
        """Whether a seek is open and waiting for other players."""
        return self._waiting is not None

    @property
    def may_seek(self) -> bool:
        """Whether any wait that a rate limit imposed on seeking has passed."""
        return time.monotonic() >= self._refused_until

    def seek(self) -> None:
        """Ask matchmaking for a game, or note how long to wait if the request is rate limited."""
        try:
            seating = self._me.matchmaking.seek(players=self._players, bot_after=self._bot_after)
        except RateLimited as refusal:
            # The bot goes on with its other games in the meantime.
            log.warning("Waiting to seek again. %s.", refusal.detail)
            self._refused_until = time.monotonic() + (refusal.retry_after or 1)
        else:
            self._track(seating.game)

    def wait_for_match(self) -> None:
        """Wait up to a second for the open seek's game to change, and play it if it has started.

        The request is also what keeps the service from dropping the seek.
        """
        assert self._waiting
        game = self._waiting
        try:
            update = self._me.games.events(game.id, after=game.version, wait="change", timeout=1)
        except (NotFound, InvalidRequest):
            # A failover has lost the seat, so the bot must seek again.
            self._waiting = None
        else:
            self._track(update.game)

    def withdraw(self) -> None:
        """Cancel the open seek, if there is one, or play its game if that has just started."""
        game, self._waiting = self._waiting, None
        if game:
            try:
                self._me.matchmaking.cancel()
            except Conflict:  # The game has just started.
                self._active.fetch_and_start(game.id)

    def _track(self, game: Game) -> None:
        """Keep the seek open if its game is still waiting, or start playing if it has begun."""
        self._waiting = game if game.status == "waiting" and game.you is not None else None
        self._active.start(game)
