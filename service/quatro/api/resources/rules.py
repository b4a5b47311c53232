"""Serve the game's constants, so that no client need copy them."""

from itertools import groupby
from typing import Annotated, Literal, TypeAlias, TypedDict

from quatro import rules
from quatro.api import responses
from quatro.api.blueprint import ApiBlueprint
from quatro.api.context import service
from quatro.api.fields import MAX_NAME_LENGTH
from quatro.api.inputs import MAX_WAIT_SECONDS
from quatro.api.parsing import MAX_BODY_BYTES
from quatro.api.resources import seats
from quatro.api.responses import Response
from quatro.bots.levels import LEVELS
from quatro.players import limits
from quatro.rules.scenarios import SCENARIOS
from quatro.rules.tiles import join_words
from quatro.settings import Settings
from quatro.views import projection, schemas
from quatro.views.text import layout

blueprint = ApiBlueprint("rules", __name__, about="The game's constants.")


Admission: TypeAlias = Literal["open", "code", "closed"]


class RateLimit(TypedDict):
    """What one address may ask. The allowance refills evenly."""

    name: Annotated[str, "The limit's name, as a 429 gives it."]
    requests: Annotated[int, "How many requests are allowed in `seconds`."]
    seconds: Annotated[int, "The time in which a spent allowance refills."]


class Limits(TypedDict):
    """The most that the service takes."""

    min_players: Annotated[int, "The fewest seats in a game."]
    max_players: Annotated[int, "The most seats in a game."]
    max_rounds: Annotated[int, "The most rounds in a game."]
    max_turns: Annotated[int, "The number of turns after which a round is a draw."]
    max_turn_seconds: Annotated[int, "The most seconds that a clock may give a turn."]
    max_wait_seconds: Annotated[int, "The longest `timeout` of a request that waits."]
    max_name_length: Annotated[int, "The most characters in a seat's name or a display name."]
    max_body_bytes: Annotated[int, "The most bytes in a request's body."]
    rates: Annotated[list[RateLimit], "This server's rate limits. It is empty if they are off."]


class Rules(TypedDict):
    """The pieces and the limits."""

    columns: Annotated[int, "How many columns the board has."]
    rows: Annotated[int, "How many tiles a column holds."]
    hand_size: Annotated[int, "How many tiles a player draws up to."]
    tiles: Annotated[list[schemas.Tile], "All 44 tiles, in the order that draws count them in."]
    bots: Annotated[list[str], "The levels of the service's bots, weakest first."]
    scenarios: Annotated[list[str], "The names that a new game's `scenario` takes."]
    registration: Annotated[
        Admission, "Whether anyone may register, only with a `code`, or no one."
    ]
    limits: Annotated[Limits, "What a game and a request must stay within."]


@blueprint.get("/v1/rules")
def get() -> Response[Rules]:
    """Get the rules' constants

    They are the board's size, the tiles, the bots' levels, the scenarios and the limits.
    """
    return responses.show(
        {
            "columns": rules.COLUMNS,
            "rows": rules.ROWS,
            "hand_size": rules.HAND_SIZE,
            "tiles": projection.TILE_VIEWS,
            "bots": list(LEVELS),
            "scenarios": list(SCENARIOS),
            "registration": _who_may_register(service.settings),
            "limits": {
                "min_players": 2,
                "max_players": 4,
                "max_rounds": rules.MAX_ROUNDS,
                "max_turns": rules.MAX_TURNS,
                "max_turn_seconds": seats.MAX_TURN_SECONDS,
                "max_wait_seconds": MAX_WAIT_SECONDS,
                "max_name_length": MAX_NAME_LENGTH,
                "max_body_bytes": MAX_BODY_BYTES,
                "rates": [
                    {"name": name, "requests": rate.requests, "seconds": rate.seconds}
                    for name, rate in limits.active_limits(service.settings).items()
                ],
            },
        },
        _rules_text,
    )


def _who_may_register(settings: Settings) -> Admission:
    """Return who may register on this server: anyone, only those with the code, or no one."""
    if settings.registration == "closed":
        return "closed"
    return "code" if settings.registration_code else "open"


def _rules_text(view: Rules) -> str:
    """Return the rules and the limits as a page of plain text."""
    maxima = view["limits"]
    by_colour = groupby(view["tiles"], lambda tile: tile["color"])
    tiles = [(colour, " ".join(f"{t['code']:3}" for t in group)) for colour, group in by_colour]
    rates = [
        (rate["name"], f"{rate['requests']:,} in {layout.format_duration(rate['seconds'])}")
        for rate in maxima["rates"]
    ]
    return layout.join_lines(
        [
            f"{maxima['min_players']} to {maxima['max_players']} players hold {view['hand_size']} "
            f"tiles each, and drop them into {view['columns']} columns of {view['rows']}.",
            "A tile that touches others must share its colour or its number with one of them.",
            "Four in a row, of one colour or one number, wins the round.",
            "",
            *layout.align_columns(tiles),
            layout.LEGEND,
            "",
            f"The bots, weakest first, are {join_words(view['bots'])}.",
            f"A test's `scenario` is {join_words(view['scenarios'], 'or')}.",
            f"A game has at most {maxima['max_rounds']} rounds, and a round "
            f"{maxima['max_turns']} turns.",
            f"A turn may last {layout.format_duration(maxima['max_turn_seconds'])}, and a wait "
            f"{layout.format_duration(maxima['max_wait_seconds'])}.",
            f"A name may have {maxima['max_name_length']} characters, and a body "
            f"{maxima['max_body_bytes']:,} bytes.",
            "",
            "One address may make this many requests:" if rates else "Rate limits are off.",
            *layout.align_columns(rates),
        ]
    )
