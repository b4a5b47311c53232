"""Follows a bot's rating, which the service changes a moment after a game's end."""

import logging
import time

from quatro_sdk.client import Quatro
from quatro_sdk.errors import NotFound
from quatro_sdk.models import Player

PATIENCE_SECONDS = 5

log = logging.getLogger("quatro_sdk")


class Rating:
    def __init__(self, me: Quatro, player: Player) -> None:
        self.player = player
        self._me = me
        self._due: dict[str, float] = {}  # when to give up on each game
        self._has_records = True
        self._games_if_all_count = player.games

    @property
    def is_awaited(self) -> bool:
        return bool(self._due)

    def expect(self, game_id: str) -> None:
        self._due[game_id] = time.monotonic() + PATIENCE_SECONDS
        self._games_if_all_count += 1

    def check(self) -> None:
        if not self._due:
            return
        if self._has_records:
            self._settle_by_records()
        # Read second, so that it includes every game that has a Record.
        before, self.player = self.player, self._me.me.get()
        if (games := self.player.games) > before.games:
            plural = "s" * (games > 1)
            log.info("Rated %.0f after %d rated game%s.", self.player.rating, games, plural)
        if not self._has_records and games >= self._games_if_all_count:
            self._due.clear()
        now = time.monotonic()
        self._due = {game_id: due for game_id, due in self._due.items() if due > now}

    def _settle_by_records(self) -> None:
        try:
            records = self._me.players.games(self.player.name, rated=True).items
        except NotFound:  # a 1.0 service, which counts every rated game
            self._has_records = False
            return
        for record in records:
            if self._due.pop(record.id, None) and record.outcome == "aborted":
                log.info("Game %s counts as aborted, so it leaves the rating as it was.", record.id)
