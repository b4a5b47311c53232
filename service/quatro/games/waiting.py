"""A game as something to wait on."""

from typing import NamedTuple

from quatro.games import playing
from quatro.games.playing import seat_of
from quatro.games.repository import GameRepository, no_such_game
from quatro.model import Table
from quatro.players.credentials import Caller
from quatro.players.registry import Registry
from quatro.store import keys


class Seen(NamedTuple):
    """A game, and the seat in it of whoever looked."""

    table: Table
    seat: int | None

    @property
    def version(self) -> int:
        return self.table.version

    def ends_a_wait_for_turn(self) -> bool:
        table, seat = self
        if table.result:
            return True
        return seat is not None and (table.turn == seat or table.is_out(seat))


class WatchedGame:
    __slots__ = ("_caller", "_game_id", "_games", "_players")

    def __init__(self, games: GameRepository, players: Registry, game_id: str, caller: Caller):
        if not keys.GAME_ID.fullmatch(game_id):  # a client's text must never name a channel
            raise no_such_game()
        self._games = games
        self._players = players
        self._game_id = game_id
        self._caller = caller

    def channels(self) -> list[str]:
        player = self._caller.player
        return [
            keys.game_channel(self._game_id),
            *([keys.player_channel(player)] if player else []),
        ]

    def told(self, news: bytes) -> Seen | None:
        if self._caller.player:  # their token must be checked again anyway
            return None
        table = self._games.after_news(self._game_id, news)
        return Seen(table, seat_of(self._caller, table.header)) if table else None

    def look(self) -> Seen:
        self._players.recheck(self._caller)
        table = self._games.get(self._game_id)
        return Seen(table, playing.look(self._games, self._caller, table))
