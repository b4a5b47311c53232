"""Whether a table that could be decoded also makes sense."""

from itertools import chain

from quatro.errors import Damaged
from quatro.model.table import Table
from quatro.rules import TILES
from quatro.views import projection
from quatro.views.projection import encode


def check(table: Table) -> None:
    """Raises Damaged. A move is spared this: if its game is damaged, it fails by itself."""
    try:
        sound = _is_sound(table)
    except Exception:
        sound = False
    if not sound:
        raise Damaged("game")


def _is_sound(table: Table) -> bool:
    header = table.header
    encode(projection.game(table, table.turn))
    numbers = [table.version, table.updated_at, len(table.rounds), header.options.players]
    numbers += [seat.since + (seat.bots_at or 0) for _, seat in header.taken]
    if not all(isinstance(number, int) for number in numbers):
        return False
    if len(header.seats) != header.options.players:
        return False
    if table.match is None:
        return bool(table.free_seats())
    state = table.match.round
    tiles = chain(state.board.tiles(), state.bag, state.stacked, *state.hands)
    return sorted(tiles) == list(TILES)
