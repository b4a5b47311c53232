"""Games with no server."""

from quatro.model import Game, GameHeader, GameOptions, Seat
from quatro.rules import Setup, parse_move
from tests.support.positions import move, setup


def game_after(hands, board="", moves="", draws="", **options):
    """The game from this position after these moves, and its log."""
    position = Setup.from_dict(setup(hands, board, draws))
    seats = (Seat(name="x"),) * len(position.hands)
    options = GameOptions(players=len(seats), **options)
    header = GameHeader(options=options, seats=seats, seed="seed", setup=position, custom=True)
    game = Game.open("0" * 26, header, now=0)
    log = [game.last_entry]
    for text in filter(None, moves.split(",")):
        game.play(game.turn, parse_move(move(text)), now=0)
        log.append(game.last_entry)
    return game, log
