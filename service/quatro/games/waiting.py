"""A game as something to wait on."""

from typing import NamedTuple

from quatro.games import playing
from quatro.games.playing import seat_of
from quatro.games.repository import GameRepository, no_such_game
from quatro.model import Game
from quatro.players.credentials import Caller
from quatro.players.registry import PlayerRegistry
from quatro.store import keys


class SeenGame(NamedTuple):
    """A game, and the seat in it of whoever looked."""

    game: Game
    seat: int | None

    @property
    def version(self) -> int:
        return self.game.version

    def ends_a_wait_for_turn(self) -> bool:
        game, seat = self
        if game.result:
            return True
        return seat is not None and (game.turn == seat or game.is_out(seat))


class WatchedGame:
    __slots__ = ("_caller", "_game_id", "_games", "_players")

    def __init__(
        self, games: GameRepository, players: PlayerRegistry, game_id: str, caller: Caller
    ):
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

    def state_from_news(self, news: bytes) -> SeenGame | None:
        if self._caller.player:  # their token must be checked again anyway
            return None
        game = self._games.game_from_news(self._game_id, news)
        return SeenGame(game, seat_of(self._caller, game.header)) if game else None

    def fetch_state(self) -> SeenGame:
        self._players.recheck_token(self._caller)
        game = self._games.get(self._game_id)
        return SeenGame(game, playing.mark_present(self._games, self._caller, game))
