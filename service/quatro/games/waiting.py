"""This module lets a long poll or a stream wait for a game to change."""

from typing import NamedTuple

from quatro.errors import Refusal
from quatro.games import playing
from quatro.games.playing import find_seat
from quatro.games.repository import GameRepository, no_such_game
from quatro.model import Game
from quatro.players.credentials import Caller
from quatro.players.registry import PlayerRegistry
from quatro.store import keys


class SeenGame(NamedTuple):
    """A game, with the seat of the caller who looked at it, which is None for a spectator."""

    game: Game
    seat: int | None

    @property
    def version(self) -> int:
        return self.game.version

    def ends_a_wait_for_turn(self) -> bool:
        """Return True if the game is over, or if the caller is to move or is out."""
        game, seat = self
        if game.result:
            return True
        return seat is not None and (game.turn == seat or game.is_out(seat))


def check_version_reached(game: Game, version: int, field: str) -> None:
    """Raise a Refusal that blames `field` if the game has not reached this version."""
    if version > game.version:
        message = f"The game is only at version {game.version}."
        raise Refusal.for_out_of_range(field, message, minimum=0, maximum=game.version)


class WatchedGame:
    """A game as one caller sees it, in the form that a waiting request can subscribe to."""

    __slots__ = ("_caller", "_game_id", "_games", "_players")

    def __init__(
        self, games: GameRepository, players: PlayerRegistry, game_id: str, caller: Caller
    ):
        if not keys.GAME_ID.fullmatch(game_id):  # A client's text must never name a channel.
            raise no_such_game()
        self._games = games
        self._players = players
        self._game_id = game_id
        self._caller = caller

    def channels(self) -> list[str]:
        """Return the pub/sub channels that announce a change to the game or the caller's token."""
        player = self._caller.player
        return [
            keys.game_channel(self._game_id),
            *([keys.player_channel(player)] if player else []),
        ]

    def state_from_news(self, news: bytes) -> SeenGame | None:
        """Return the game as a pub/sub message describes it, or None if a read is needed.

        A player's token needs no check here, because its replacement is announced with no news.
        """
        game = self._games.game_from_news(self._game_id, news)
        return SeenGame(game, find_seat(self._caller, game.header)) if game else None

    def fetch_state(self) -> SeenGame:
        """Read the game, and record that the caller is present.

        Raises a Refusal if the game is gone, or if the caller's token is no longer valid.
        """
        self._players.recheck_token(self._caller)
        game = self._games.get(self._game_id)
        return SeenGame(game, playing.mark_present(self._games, self._caller, game))
