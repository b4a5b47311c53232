"""Whether a game that could be decoded also makes sense."""

from itertools import chain

from quatro.errors import Damaged
from quatro.model.game import Game
from quatro.rules import TILES
from quatro.views import projection
from quatro.views.projection import encode_json


def check(game: Game) -> None:
    """Raises Damaged. A move is spared this: if its game is damaged, it fails by itself."""
    try:
        sound = _is_sound(game)
    except Exception:
        sound = False
    if not sound:
        raise Damaged("game")


def _is_sound(game: Game) -> bool:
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
