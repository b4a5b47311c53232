"""This module checks that a game which could be decoded also makes sense."""

from itertools import chain

from quatro.errors import Damaged
from quatro.model.game import Game
from quatro.rules import TILES
from quatro.views import projection
from quatro.views.projection import encode_json


def check(game: Game) -> None:
    """Raise Damaged if the game's state is inconsistent, or cannot be shown.

    A move skips this check, because if its game is damaged the move fails by itself.
    """
    try:
        sound = _is_sound(game)
    except Exception:
        sound = False
    if not sound:
        raise Damaged("game")


def _is_sound(game: Game) -> bool:
    """Return True if the game can be shown, and its numbers, seats and tiles are consistent.

    A damaged game may make this raise any exception instead.
    """
    header = game.header
    encode_json(projection.game_view(game, game.turn))
    numbers = [game.version, game.updated_at, len(game.rounds), header.options.players]
    numbers += [seat.since + (seat.bots_at or 0) for _, seat in header.occupied_seats]
    if not all(isinstance(number, int) for number in numbers):
        return False
    if len(header.seats) != header.options.players:
        return False
    if game.match is None:
        return bool(game.free_seats())
    state = game.match.round
    tiles = chain(state.board.tiles(), state.bag, state.setup_draws, *state.hands)
    return sorted(tiles) == list(TILES)
