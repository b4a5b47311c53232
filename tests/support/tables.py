"""Tables with no server."""

from quatro.model import Header, Options, Seat, Table
from quatro.rules import Setup, parse_move
from tests.support.positions import move, setup


def table_after(hands, board="", moves="", draws="", **options):
    """The table from this position after these moves, and its log."""
    position = Setup.from_dict(setup(hands, board, draws))
    seats = (Seat(name="x"),) * len(position.hands)
    options = Options(players=len(seats), **options)
    header = Header(options=options, seats=seats, seed="seed", setup=position, custom=True)
    table = Table.open("0" * 26, header, now=0)
    log = [table.last_entry]
    for text in filter(None, moves.split(",")):
        table.play(table.turn, parse_move(move(text)), now=0)
        log.append(table.last_entry)
    return table, log
