"""A bot's place in matchmaking."""

import logging
import time

from quatro_sdk.bot.games import ActiveGames
from quatro_sdk.client import Quatro
from quatro_sdk.errors import Conflict, InvalidRequest, NotFound, RateLimited
from quatro_sdk.models import Game

log = logging.getLogger("quatro_sdk")


class Seeker:
    def __init__(
        self, me: Quatro, active: ActiveGames, players: int, bot_after: float | None
    ) -> None:
        self._me, self._active = me, active
        self._players, self._bot_after = players, bot_after
        self._waiting: Game | None = None
        self._refused_until = 0.0

    @property
    def is_waiting(self) -> bool:
        return self._waiting is not None

    @property
    def may_seek(self) -> bool:
        return time.monotonic() >= self._refused_until

    def seek(self) -> None:
        try:
            seating = self._me.matchmaking.seek(players=self._players, bot_after=self._bot_after)
        except RateLimited as refusal:  # the bot goes on with its other games meanwhile
            log.warning("Waiting to seek again. %s.", refusal.detail)
            self._refused_until = time.monotonic() + (refusal.retry_after or 1)
        else:
            self._note(seating.game)

    def wait(self) -> None:
        """For a second at most. Asking is also what keeps the seek from being dropped."""
        assert self._waiting
        game = self._waiting
        try:
            update = self._me.games.events(game.id, after=game.version, wait="change", timeout=1)
        except (NotFound, InvalidRequest):  # a failover has lost the seat, so seek again
            self._waiting = None
        else:
            self._note(update.game)

    def withdraw(self) -> None:
        game, self._waiting = self._waiting, None
        if game:
            try:
                self._me.matchmaking.cancel()
            except Conflict:  # it has just started
                self._active.fetch_and_begin(game.id)

    def _note(self, game: Game) -> None:
        self._waiting = game if game.status == "waiting" and game.you is not None else None
        self._active.begin(game)
