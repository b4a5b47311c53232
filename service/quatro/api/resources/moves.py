"""Serve a route for each of the three moves, and one route that takes any of them."""

from contextlib import nullcontext, suppress

from marshmallow import ValidationError

from quatro.api.auth import Seated
from quatro.api.blueprint import GAME_IN_PATH, ApiBlueprint
from quatro.api.context import count_against_limit, service
from quatro.api.fields import TileCode, column, column_pair, one_of, version
from quatro.api.inputs import MISSING, Input, optional, required
from quatro.api.resources.game_responses import game_response, watch_game
from quatro.api.resources.games import TurnQuery
from quatro.api.responses import Response
from quatro.errors import Code, FaultMessage, Refusal
from quatro.games import playing
from quatro.games.waiting import SeenGame
from quatro.rules import EXCHANGES, PLACES, Move, Swap, tile_of
from quatro.store.durability import without_replicas
from quatro.views import schemas

blueprint = ApiBlueprint(
    "moves",
    __name__,
    about="The three moves. With `?wait=turn`, a bot needs one request a move.",
    path_parameters=GAME_IN_PATH,
)

_FIELDS_BY_TYPE = {"place": ["tile", "column"], "swap": ["columns"], "exchange": ["tile"]}
_TYPE_DESCRIPTION = "You may send this, so that an entry of `legal_moves` can be posted unchanged."
_TILE_DESCRIPTION = "The code of a tile in your hand."
_ERRORS_OF_ANY_MOVE = (
    Code.NOT_STARTED,
    Code.GAME_OVER,
    Code.STALE_VERSION,
    Code.NOT_YOUR_TURN,
    Code.WRONG_PHASE,
)


class MoveRequest(Input):
    """The base of every move's body, with the version that the move may insist on."""

    ignored_in_retries = ("type",)

    version = optional(version(), "Refuse the move unless the game is at this version.")


class PlaceRequest(MoveRequest):
    """A tile and where to drop it."""

    tile = required(TileCode(), _TILE_DESCRIPTION, example="R2")
    column = required(column(), "The column to drop it into, from 0 on the left to 6.", example=3)
    type = optional(one_of(("place",)), _TYPE_DESCRIPTION)


class SwapRequest(MoveRequest):
    """Two columns to exchange."""

    columns = required(column_pair(), "Two different columns, in either order.", example=[1, 5])
    type = optional(one_of(("swap",)), _TYPE_DESCRIPTION)


class ExchangeRequest(MoveRequest):
    """The tile to give up."""

    tile = required(TileCode(), _TILE_DESCRIPTION, example="R2")
    type = optional(one_of(("exchange",)), _TYPE_DESCRIPTION)


class AnyMoveRequest(Input):
    """The fields of any kind of move."""

    type = required(one_of(tuple(_FIELDS_BY_TYPE)), "The kind of move.")
    tile = optional(TileCode(), "The code of the tile to place or exchange.")
    column = optional(column(), "The column to place it in, from 0 on the left to 6.")
    columns = optional(column_pair(), "The two columns to swap.")

    def check(self) -> None:
        """Check that the body has exactly the fields that its `type` of move needs."""
        wanted, faults = _FIELDS_BY_TYPE[self.type], {}
        for name in ("tile", "column", "columns"):
            if name in wanted and name not in self.loaded:
                faults[name] = [f"{MISSING} A move of type `{self.type}` has it."]
            elif name not in wanted and name in self.loaded:
                message = f"A move of type `{self.type}` has only {' and '.join(wanted)}."
                faults[name] = [FaultMessage(message, "unknown", choices=wanted)]
        if faults:
            raise ValidationError(faults)

    def move(self) -> Move:
        """Return the rules' Move that this body describes."""
        if self.columns:
            return Swap(*self.columns)
        tile = tile_of(self.loaded["tile"])
        return EXCHANGES[tile] if self.column is None else PLACES[tile][self.column]


class PlayRequest(MoveRequest, AnyMoveRequest):
    """A move, with the fields that its `type` has in `legal_moves`."""

    also_accepts = "Move"


@blueprint.post(
    "/v1/games/<id>/moves",
    purpose="exempt",
    errors=[
        *_ERRORS_OF_ANY_MOVE,
        Code.TILE_NOT_IN_HAND,
        Code.COLUMN_FULL,
        Code.MUST_PLACE,
        Code.NO_MATCH,
    ],
    example={"type": "place", "tile": "R2", "column": 3},
)
def play(who: Seated, query: TurnQuery, body: PlayRequest) -> Response[schemas.Game]:
    """Make any move

    Post an entry of `legal_moves` unchanged. It does the same as the route for its `type`.
    """
    return _play(who, query, body.move(), body.version)


@blueprint.post(
    "/v1/games/<id>/moves/place",
    purpose="exempt",
    errors=[*_ERRORS_OF_ANY_MOVE, Code.TILE_NOT_IN_HAND, Code.COLUMN_FULL, Code.NO_MATCH],
    example={"tile": "R2", "column": 3},
)
def place(who: Seated, query: TurnQuery, body: PlaceRequest) -> Response[schemas.Game]:
    """Place a tile

    The tile falls to the column's lowest free cell. If it touches any tiles there, it must share
    its colour or its number with one of them. A push tile first pushes the column's bottom tile
    into the bag. A minus two takes two tiles from the next player. After a swap tile it is still
    your turn, and you owe a swap. Four in a row, by colour or by number, wins the round.
    """
    return _play(who, query, PLACES[tile_of(body.tile)][body.column], body.version)


@blueprint.post(
    "/v1/games/<id>/moves/swap",
    purpose="exempt",
    errors=_ERRORS_OF_ANY_MOVE,
    example={"columns": [1, 5]},
)
def swap(who: Seated, query: TurnQuery, body: SwapRequest) -> Response[schemas.Game]:
    """Swap two columns

    You owe this after you place a swap tile, when `phase` is `swap`. Any two columns will do,
    empty ones too, and matching is not checked. A line that the swap makes wins the round.
    """
    left, right = body.columns
    return _play(who, query, Swap(left, right), body.version)


@blueprint.post(
    "/v1/games/<id>/moves/exchange",
    purpose="exempt",
    errors=[*_ERRORS_OF_ANY_MOVE, Code.TILE_NOT_IN_HAND, Code.MUST_PLACE],
    example={"tile": "R2"},
)
def exchange(who: Seated, query: TurnQuery, body: ExchangeRequest) -> Response[schemas.Game]:
    """Exchange a tile

    You owe this when none of your tiles fits, when `phase` is `exchange`. The tile goes into the
    bag and you draw one. If that one fits, it is still your turn and you must place it.
    """
    return _play(who, query, EXCHANGES[tile_of(body.tile)], body.version)


def _play(who: Seated, query: TurnQuery, move: Move, version: int | None) -> Response[schemas.Game]:
    """Make the move and return the game, first waiting for the mover's next turn if asked to."""
    try:
        # The wait subscribes before the commit, so that it need not read back what was written.
        subscription = watch_game(who.caller, who.game_id) if query.waits else None
    except Refusal:  # A move that has no room to wait is still made.
        subscription = None
    with subscription or nullcontext() as wait:
        game, receipt, repeated = playing.move(
            service.games,
            who.game_id,
            caller=who.caller,
            attempt=who.attempt,
            move=move,
            version=version,
        )
        seen = SeenGame(game, receipt.seat)
        if wait and not seen.ends_a_wait_for_turn():
            wait.mark_seen(seen.version)
            # The move is made, so nothing that stops the wait is an error.
            with suppress(Refusal), without_replicas():
                if repeated:  # A retry makes no move, so it is limited like any other wait.
                    count_against_limit("wait")
                seen = wait.until(SeenGame.ends_a_wait_for_turn, query.timeout)
    return game_response(who.caller, seen)
