"""The three moves."""

from contextlib import suppress

from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.credentials import Seated
from quatro.api.http.fields import TileCode, column, column_pair, one_of, version
from quatro.api.http.inputs import Input, optional, required
from quatro.api.http.lasting import Held
from quatro.api.http.resource import GAME_IN_PATH, Resource
from quatro.api.resources.game_answers import answer_game
from quatro.api.resources.games import TurnQuery, watch
from quatro.errors import Code, Refusal
from quatro.games import playing
from quatro.games.waiting import Seen
from quatro.rules import EXCHANGES, PLACES, Move, Swap, tile_of
from quatro.views.schemas import Game

resource = Resource(
    "moves",
    about="The three moves. With `?wait=turn`, a bot needs one request a move.",
    path_parameters=GAME_IN_PATH,
)

_TYPE = "You may send this, so that an entry of `legal_moves` can be posted unchanged."
_TILE = "The code of a tile in your hand."
_OF_ANY_MOVE = (
    Code.NOT_STARTED,
    Code.GAME_OVER,
    Code.STALE_VERSION,
    Code.NOT_YOUR_TURN,
    Code.WRONG_PHASE,
)


class MoveRequest(Input):
    same_without = ("type",)

    version = optional(version(), "Refuse the move unless the game is at this version.")


class PlaceRequest(MoveRequest):
    """A tile and where to drop it."""

    tile = required(TileCode(), _TILE, example="R2")
    column = required(column(), "The column to drop it into, from 0 on the left to 6.", example=3)
    type = optional(one_of(("place",)), _TYPE)


class SwapRequest(MoveRequest):
    """Two columns to exchange."""

    columns = required(column_pair(), "Two different columns, in either order.", example=[1, 5])
    type = optional(one_of(("swap",)), _TYPE)


class ExchangeRequest(MoveRequest):
    """The tile to give up."""

    tile = required(TileCode(), _TILE, example="R2")
    type = optional(one_of(("exchange",)), _TYPE)


@resource.route(
    "POST",
    "/v1/games/{id}/moves/place",
    errors=[*_OF_ANY_MOVE, Code.TILE_NOT_IN_HAND, Code.COLUMN_FULL, Code.NO_MATCH],
    example={"tile": "R2", "column": 3},
)
def place(call: Call, who: Seated, query: TurnQuery, body: PlaceRequest) -> Answer[Game]:
    """Place a tile

    The tile falls to the column's lowest free cell. If it touches any tiles there, it must share
    its colour or its number with one of them. A push tile first pushes the column's bottom tile
    into the bag. A minus two takes two tiles from the next player. After a swap tile it is still
    your turn, and you owe a swap. Four in a row, by colour or by number, wins the round.
    """
    return _play(call, who, query, PLACES[tile_of(body.tile)][body.column], body.version)


@resource.route(
    "POST", "/v1/games/{id}/moves/swap", errors=_OF_ANY_MOVE, example={"columns": [1, 5]}
)
def swap(call: Call, who: Seated, query: TurnQuery, body: SwapRequest) -> Answer[Game]:
    """Swap two columns

    You owe this after you place a swap tile, when `phase` is `swap`. Any two columns will do,
    empty ones too, and matching is not checked. A line that the swap makes wins the round.
    """
    left, right = body.columns
    return _play(call, who, query, Swap(left, right), body.version)


@resource.route(
    "POST",
    "/v1/games/{id}/moves/exchange",
    errors=[*_OF_ANY_MOVE, Code.TILE_NOT_IN_HAND, Code.MUST_PLACE],
    example={"tile": "R2"},
)
def exchange(call: Call, who: Seated, query: TurnQuery, body: ExchangeRequest) -> Answer[Game]:
    """Exchange a tile

    You owe this when none of your tiles fits, when `phase` is `exchange`. The tile goes into the
    bag and you draw one. If that one fits, it is still your turn and you must place it.
    """
    return _play(call, who, query, EXCHANGES[tile_of(body.tile)], body.version)


def _play(
    call: Call, who: Seated, query: TurnQuery, move: Move, version: int | None
) -> Answer[Game]:
    caller, wait = who.caller, None
    if query.waits:
        with suppress(Refusal):  # a move that cannot wait is still made
            # Begun before the commit, so that it need not read what it has just written.
            wait = watch(call, caller, who.game_id)
    table, receipt, repeated = playing.move(
        call.service.games,
        who.game_id,
        caller=caller,
        attempt=who.attempt,
        move=move,
        version=version,
    )
    moved = Seen(table, receipt.seat)
    if wait is None or moved.ends_a_wait_for_turn():
        return answer_game(call, caller, moved)
    wait.has_seen(moved.version)

    def at_next_turn() -> Answer[Game]:
        seen = moved
        with suppress(Refusal):  # the move is made, so nothing that stops the wait is an error
            if repeated:
                call.spend("wait")
            seen = wait.until(Seen.ends_a_wait_for_turn, query.timeout)
        return answer_game(call, caller, seen)

    return Held(call, at_next_turn)
