"""Events, Updates and replays, for the spec."""

from typing import get_args

from marshmallow import fields

from quatro.api.http import shapes
from quatro.api.http.shapes import Either, Shape, Tile, about, board_field, list_of, one_of, variant
from quatro.table.table import Leaving


class _Event(Shape):
    version = fields.Integer(**about("The version that it belongs to."))
    at = fields.DateTime(**about("When that version was made."))


class _SeatEvent(_Event):
    seat = fields.Integer(**about("Whose event this is."))


class _TilesEvent(_SeatEvent):
    count = fields.Integer(**about("How many tiles."))
    tiles = list_of(Tile, "Which tiles; null unless the seat is yours.", null=True)


class JoinedEvent(_SeatEvent):
    """Someone took a seat."""

    type = variant("event", "joined")
    name = fields.String(**about("Their name."))


class LeftEvent(_SeatEvent):
    """Before the start, the seat is free again. After it, they are out: their hand is bagged."""

    type = variant("event", "left")
    reason = one_of(get_args(Leaving), "`away` is a seeker who stopped asking.")


class RoundStartedEvent(_Event):
    """A round began. Every hand is empty until the `drew` events that follow."""

    type = variant("event", "round_started")
    round = fields.Integer(**about("Counted from 1."))
    board = board_field("Empty, unless the game has a `setup`.")


class TurnStartedEvent(_SeatEvent):
    """A turn began, or its clock began again after the service was down."""

    type = variant("event", "turn_started")
    deadline = fields.DateTime(**about("Null with no clock.", null=True))


class PlacedEvent(_SeatEvent):
    """A tile went from a hand to the board."""

    type = variant("event", "placed")
    tile = fields.Nested(Tile, **about("The tile."))
    column = fields.Integer(**about("Where it fell."))
    row = fields.Integer(**about("Where it came to rest, after any push."))
    pushed_out = fields.Nested(Tile, **about("The bottom tile, if pushed into the bag.", null=True))


class SwappedEvent(_SeatEvent):
    """Two columns changed places."""

    type = variant("event", "swapped")
    columns = fields.List(fields.Integer(), **about("The lower first."))


class DrewEvent(_TilesEvent):
    """Tiles went from the bag to a hand."""

    type = variant("event", "drew")


class ExchangedEvent(_TilesEvent):
    """A tile went from a hand to the bag. A `drew` follows."""

    type = variant("event", "exchanged")


class TakenEvent(_TilesEvent):
    """A minus two took tiles from this seat's hand to the bag."""

    type = variant("event", "taken")


class RoundEndedEvent(_Event, shapes.RoundResult):
    """A round was won or drawn."""

    type = variant("event", "round_ended")
    board = board_field("The round's last board.")


class FinishedEvent(_Event):
    """The game is over."""

    type = variant("event", "finished")
    result = fields.Nested(shapes.Result, **about("The same as the Game's."))


class RematchEvent(_Event):
    """A player asked for a rematch."""

    type = variant("event", "rematch")
    game = fields.String(**about("The new game's id."))


shapes.UNIONS["Event"] = {
    "joined": JoinedEvent,
    "left": LeftEvent,
    "round_started": RoundStartedEvent,
    "turn_started": TurnStartedEvent,
    "placed": PlacedEvent,
    "swapped": SwappedEvent,
    "drew": DrewEvent,
    "exchanged": ExchangedEvent,
    "taken": TakenEvent,
    "round_ended": RoundEndedEvent,
    "finished": FinishedEvent,
    "rematch": RematchEvent,
}


class Update(Shape):
    """What happened since some version, and where that leaves the game."""

    events = fields.List(Either("Event"), **about("In order. Every version has at least one."))
    game = fields.Nested(shapes.Game, **about("The newest version."))


class Setup(Shape):
    """The position that a game's creator chose, as tile codes."""

    hands = fields.List(fields.List(fields.String()), **about("One for each seat."))
    board = fields.List(fields.List(fields.String()), **about("Seven columns, bottom first."))
    draws = fields.List(fields.String(), **about("The first tiles out of the bag."))


class ReplayStep(Shape):
    """A move, or a player going out."""

    version = fields.Integer(**about("The version that it made."))
    seat = fields.Integer(**about("Whose it was."))
    move = Either("Move", **about("Null if they went out.", null=True))
    left = one_of(get_args(Leaving), "Why they went out.", null=True)


class Replay(Shape):
    """A finished game with nothing hidden but ages."""

    format = fields.Integer(**about("The replay format's version."))
    id = fields.String(**about("The game's id."))
    seed = fields.String(**about("Every draw follows from it."))
    commitment = fields.String(**about("The Game's.", null=True))
    custom = fields.Boolean(**about("The Game's."))
    options = fields.Nested(shapes.Options, **about("The Game's."))
    setup = fields.Nested(Setup, **about("The first round's position, if chosen.", null=True))
    seats = list_of(shapes.Seat, "As they ended.")
    opener = fields.Integer(**about("Who opened round 1; null if abandoned.", null=True))
    moves = list_of(ReplayStep, "Enough to play the game again.")
    events = fields.List(Either("Event"), **about("Every event, with every seat's tiles."))
    rounds = list_of(shapes.RoundResult, "The Game's.")
    result = fields.Nested(shapes.Result, **about("The Game's."))
