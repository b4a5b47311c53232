"""The three moves."""

from contextlib import suppress
from typing import Any

from flask import Response
from marshmallow import ValidationError, post_load, validates

from quatro.api.http import shapes
from quatro.api.http.call import Call
from quatro.api.http.endpoint import Endpoint
from quatro.api.http.fields import Choice, Items, RequestSchema, TileCode, Whole, column, described
from quatro.api.http.held import Held
from quatro.api.resources.games import TurnQuery, asks_to_wait, await_turn
from quatro.games import playing
from quatro.refusal import Refusal
from quatro.rules import EXCHANGES, PLACES, Move, Swap, tile_of
from quatro.table import Table

MOST_VERSION = 2**31 - 1
_TYPE = "Allowed, so that an entry of `legal_moves` can be posted unchanged."


class MoveRequest(RequestSchema):
    version = Whole(
        0, MOST_VERSION, **described("Refuse the move unless the game is at this version.")
    )

    @post_load
    def drop_type(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        # A retry is the same move with or without it.
        return {name: value for name, value in data.items() if name != "type"}


class PlaceRequest(MoveRequest):
    """A tile and where to drop it."""

    tile = TileCode(**described("The code of a tile in your hand.", "R2", required=True))
    column = column(**described("0 to 6, from the left.", 3, required=True))
    type = Choice("place", **described(_TYPE))


class SwapRequest(MoveRequest):
    """Two columns to exchange."""

    columns = Items(
        column(), 2, 2, **described("Two columns, in either order.", [1, 5], required=True)
    )
    type = Choice("swap", **described(_TYPE))

    @validates("columns")
    def check_different(self, columns: list[int], **_: Any) -> None:
        if len(columns) == 2 and columns[0] == columns[1]:
            raise ValidationError(f"Give two different columns, not {columns[0]} twice.")

    @post_load
    def sort_columns(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        return {**data, "columns": sorted(data["columns"])}


class ExchangeRequest(MoveRequest):
    """The tile to give up."""

    tile = TileCode(**described("The code of a tile in your hand.", "R2", required=True))
    type = Choice("exchange", **described(_TYPE))


def _move(kind: str, body: type[MoveRequest], example: dict[str, Any], *errors: str) -> Endpoint:
    return Endpoint(
        *("POST", f"/v1/games/{{id}}/moves/{kind}", f"moves.{kind}", shapes.Game),
        body=body,
        query=TurnQuery,
        token="required",
        errors=(
            "not_started",
            "game_over",
            "stale_version",
            "not_your_turn",
            "wrong_phase",
            *errors,
        ),
        example=example,
    )


@_move(
    "place",
    PlaceRequest,
    {"tile": "R2", "column": 3},
    "tile_not_in_hand",
    "column_full",
    "no_match",
)
def place(call: Call, game_id: str) -> Response:
    """Place a tile

    The tile falls to the column's lowest free cell. If it touches any tiles there, it must share
    its colour or its number with one of them. A push tile first pushes the column's bottom tile
    into the bag. A minus two takes two tiles from the next player. After a swap tile it is still
    your turn, and you owe a swap. Four in a row, by colour or by number, wins the round.
    """
    return _play(call, game_id, PLACES[tile_of(call.body["tile"])][call.body["column"]])


@_move("swap", SwapRequest, {"columns": [1, 5]})
def swap(call: Call, game_id: str) -> Response:
    """Swap two columns

    Owed after you place a swap tile, when `phase` is `swap`. Any two columns will do, empty ones
    too, and matching is not checked. A line that the swap makes wins the round.
    """
    return _play(call, game_id, Swap(*call.body["columns"]))


@_move("exchange", ExchangeRequest, {"tile": "R2"}, "tile_not_in_hand", "must_place")
def exchange(call: Call, game_id: str) -> Response:
    """Exchange a tile

    Owed when none of your tiles fits, when `phase` is `exchange`. The tile goes into the bag and
    you draw one. If that one fits, it is still your turn and you must place it.
    """
    return _play(call, game_id, EXCHANGES[tile_of(call.body["tile"])])


def _play(call: Call, game_id: str, move: Move) -> Response:
    caller, version = call.caller(), call.body.get("version")
    wait = None
    if asks_to_wait(call):
        with suppress(Refusal):  # a move that cannot wait is still made
            # Begun before the commit, so that it need not read what it has just written.
            wait = call.service.waiters.begin(game_id, caller, call.socket)
    try:
        table, (_, seat), repeated = playing.move(
            call.service.tables, caller, call.attempt(caller), game_id, move, version
        )
        if wait is None or playing.has_no_need_to_wait(table, seat):
            return call.game(table, caller, seat)
        wait.has_seen(table.version)
        held, wait = wait, None
    finally:
        if wait:
            wait.close()

    def next_turn() -> Table:
        try:
            if repeated:
                call.spend("wait")
            return await_turn(call, held)
        except Refusal:  # the move is made, so nothing that stops the wait may make it an error
            held.close()
            return table

    return Held(next_turn, lambda latest: call.game(latest, caller, seat))
