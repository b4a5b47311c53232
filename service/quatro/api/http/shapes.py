"""The parts of a Game, for the spec. `quatro.table.view` builds the answers; tests compare."""

from typing import Any, get_args

from marshmallow import INCLUDE, Schema, fields, validate

from quatro import rules
from quatro.bots import LEVELS
from quatro.rules.match import Reason
from quatro.rules.tiles import ACTIONS, COLORS
from quatro.table import Status


class Shape(Schema):
    class Meta:
        unknown = INCLUDE  # later releases may add fields


def about(description: str, null: bool = False) -> dict[str, Any]:
    return {"required": True, "allow_none": null, "metadata": {"description": description}}


def one_of(choices: Any, description: str, null: bool = False) -> fields.String:
    return fields.String(validate=validate.OneOf(choices), **about(description, null))


def list_of(shape: type[Schema], description: str, null: bool = False) -> fields.List[Any]:
    return fields.List(fields.Nested(shape), **about(description, null))


class Either(fields.Field[Any]):
    """One of the shapes in UNIONS, told apart by `type`."""

    def __init__(self, union: str, **options: Any) -> None:
        super().__init__(**options)
        self.union = union


UNIONS: dict[str, dict[str, type[Shape]]] = {}


def variant(union: str, kind: str) -> fields.String:
    return one_of([kind], f"Which {union} this is.")


class Tile(Shape):
    """One of the 44 tiles."""

    code = fields.String(**about("Colour, number and action, such as `R2` or `G1S`."))
    color = one_of(COLORS, "Its colour.")
    number = fields.Integer(**about("0 to 5."))
    action = one_of(ACTIONS, "What placing it sets off.", null=True)


def board_field(description: str = "Seven columns, each bottom first.") -> fields.List[Any]:
    return fields.List(fields.List(fields.Nested(Tile)), **about(description))


class PlaceMove(Shape):
    """Drop a tile into a column."""

    type = variant("move", "place")
    tile = fields.String(**about("The tile's code."))
    column = fields.Integer(**about("0 to 6, from the left."))


class SwapMove(Shape):
    """Exchange two columns, after a swap tile."""

    type = variant("move", "swap")
    columns = fields.List(fields.Integer(), **about("Two columns, the lower first."))


class ExchangeMove(Shape):
    """Put a tile into the bag and draw one."""

    type = variant("move", "exchange")
    tile = fields.String(**about("The tile's code."))


UNIONS["Move"] = {"place": PlaceMove, "swap": SwapMove, "exchange": ExchangeMove}


class Cell(Shape):
    """A place on the board."""

    column = fields.Integer(**about("0 to 6, from the left."))
    row = fields.Integer(**about("0 to 5, from the bottom."))


class Line(Shape):
    """Four in a row."""

    match = one_of(("color", "number"), "What the four tiles share.")
    cells = list_of(Cell, "Its four cells.")


class RoundResult(Shape):
    """A round that was played out."""

    winner = fields.Integer(**about("The seat that made a line; null in a draw.", null=True))
    points = fields.Integer(**about("What the winner scored."))
    line = fields.Nested(Line, **about("Null in a draw.", null=True))


class Result(Shape):
    """How a game ended."""

    winners = fields.List(
        fields.Integer(), **about("Seats; several share a win, and a draw has none.")
    )
    reason = one_of(get_args(Reason), "`line` ends a game of one round; `abandoned` never began.")


class Seat(Shape):
    """What everyone may know of a player."""

    seat = fields.Integer(**about("0 to 3. Play goes up the numbers."))
    name = fields.String(**about("Chosen by the player: show it as text, never as markup."))
    bot = one_of(LEVELS, "The level, if this is one of the service's bots.", null=True)
    player = fields.String(**about("A registered player's name; null for a guest.", null=True))
    tiles = fields.Integer(**about("The size of their hand."))
    score = fields.Integer(**about("Points so far."))
    out = fields.Boolean(**about("They left, or their clock ran out."))


class Options(Shape):
    """The game's options, with their defaults filled in."""

    players = fields.Integer(**about("How many seats."))
    bots = fields.List(fields.String(validate=validate.OneOf(LEVELS)), **about("The bots' levels."))
    public = fields.Boolean(**about("Listed in the lobby."))
    first_seat = fields.Integer(**about("The opener, if one was named.", null=True))
    rounds = fields.Integer(**about("The most rounds."))
    target_score = fields.Integer(**about("The score that ends the game.", null=True))
    scoring = one_of(get_args(rules.Scoring), "How a round is scored.")
    turn_seconds = fields.Integer(**about("The clock for each turn.", null=True))


class Game(Shape):
    """A game as one seat, or a spectator, sees it. Every key is always present."""

    id = fields.String(**about("In a private game, also the invitation."))
    version = fields.Integer(**about("Starts at 1. Each join, leave, move or timeout adds one."))
    status = one_of(get_args(Status), "A game starts when it is full.")
    round = fields.Integer(**about("Counted from 1; null before the start.", null=True))
    turn = fields.Integer(**about("The seat to move; null unless playing.", null=True))
    phase = one_of(get_args(rules.Phase), "The kind of move that `turn` owes.", null=True)
    board = board_field()
    bag = fields.Integer(**about("How many tiles are in the bag."))
    seats = list_of(Seat, "The taken seats. Before the start there can be gaps.")
    you = fields.Integer(**about("Your seat; null for a spectator.", null=True))
    hand = list_of(Tile, "Your tiles.")
    legal_moves = fields.List(
        Either("Move"), **about("All your moves, or none. Post one unchanged to `moves/{type}`.")
    )
    deadline = fields.DateTime(**about("When `turn` runs out of time.", null=True))
    rounds = list_of(RoundResult, "The rounds played out. Their last boards are in the events.")
    result = fields.Nested(Result, **about("Null until the game is over.", null=True))
    rematch = fields.String(**about("The rematch's id, once someone has asked.", null=True))
    rematch_of = fields.String(**about("In a rematch, the game to ask for a seat.", null=True))
    options = fields.Nested(Options, **about("The options."))
    custom = fields.Boolean(
        **about("Its creator gave a `seed` or a `setup`, and may know the tiles.")
    )
    rated = fields.Boolean(**about("It came from matchmaking, and counts on the ladder."))
    commitment = fields.String(
        **about("The SHA-256 of the seed that the replay reveals; null if `custom`.", null=True)
    )
    created_at = fields.DateTime(**about("When it was created."))
    stream_url = fields.String(**about("For `EventSource`. A seat's has a key: keep it secret."))


class Seating(Shape):
    """A seat that you have taken."""

    token = fields.String(**about("Your key to the seat; null for a registered player.", null=True))
    seat = fields.Integer(**about("Your seat's number."))
    game = fields.Nested(Game, **about("The game as you see it."))


class GamePage(Shape):
    """Some games, newest first."""

    items = list_of(Game, "The games.")
    next_cursor = fields.String(**about("The next page's `cursor`; null on the last.", null=True))


class Problem(Shape):
    """An error (RFC 9457). A 4xx has changed nothing; after a 503, retry with the same key."""

    status = fields.Integer(**about("The HTTP status."))
    title = fields.String(**about("The kind of problem, in words."))
    code = fields.String(**about("The kind of problem, for programs. It never changes."))
    detail = fields.String(**about("The cause, and what to do instead."))
    errors = fields.Dict(
        keys=fields.String(),
        values=fields.List(fields.String()),
        metadata={"description": "With `invalid_request`: what is wrong with each field."},
    )
