"""The game's constants, so that no client need copy them."""

from flask import Response
from marshmallow import fields

from quatro import rules
from quatro.api.http import body, limits
from quatro.api.http.call import Call
from quatro.api.http.endpoint import Endpoint
from quatro.api.http.shapes import Shape, Tile, about, list_of
from quatro.api.resources import games, seats
from quatro.bots import LEVELS
from quatro.table.events import TILE


class RateLimit(Shape):
    """What one address may ask. The allowance refills evenly."""

    name = fields.String(**about("As a 429 names it."))
    requests = fields.Integer(**about("This many..."))
    seconds = fields.Integer(**about("...in this time."))


class Limits(Shape):
    """The most that the service takes."""

    min_players = fields.Integer(**about("Seats in a game."))
    max_players = fields.Integer(**about("Seats in a game."))
    max_rounds = fields.Integer(**about("Rounds in a game."))
    max_turns = fields.Integer(**about("Turns, after which a round is a draw."))
    max_turn_seconds = fields.Integer(**about("The longest clock."))
    max_wait_seconds = fields.Integer(**about("The longest `timeout`."))
    max_name_length = fields.Integer(**about("Characters in a name."))
    max_body_bytes = fields.Integer(**about("Bytes in a request's body."))
    rates = list_of(RateLimit, "Empty when rate limits are off.")


class Rules(Shape):
    """The pieces and the limits."""

    columns = fields.Integer(**about("The board's width."))
    rows = fields.Integer(**about("The board's height."))
    hand_size = fields.Integer(**about("What a player draws up to."))
    tiles = list_of(Tile, "All 44, in the order that draws count them in.")
    bots = fields.List(fields.String(), **about("The levels of the service's bots, weakest first."))
    limits = fields.Nested(Limits, **about("The limits."))


@Endpoint("GET", "/v1/rules", "rules.get", Rules)
def get(call: Call) -> Response:
    """Get the rules' constants

    The board's size, the tiles, the bots' levels and the limits.
    """
    rates = limits.in_force(call.service.settings)
    return call.json(
        {
            "columns": rules.COLUMNS,
            "rows": rules.ROWS,
            "hand_size": rules.HAND_SIZE,
            "tiles": TILE,
            "bots": LEVELS,
            "limits": {
                "min_players": 2,
                "max_players": 4,
                "max_rounds": rules.MAX_ROUNDS,
                "max_turns": rules.MAX_TURNS,
                "max_turn_seconds": seats.MOST_TURN_SECONDS,
                "max_wait_seconds": games.MOST_WAIT_SECONDS,
                "max_name_length": seats.MOST_NAME,
                "max_body_bytes": body.MOST_BYTES,
                "rates": [{"name": name, **rate._asdict()} for name, rate in rates.items()],
            },
        }
    )
