"""Taking and leaving seats."""

from typing import Any, get_args

from flask import Response
from marshmallow import ValidationError, fields, validates_schema

from quatro.api.http import shapes
from quatro.api.http.call import Call
from quatro.api.http.endpoint import Endpoint
from quatro.api.http.fields import (
    Choice,
    Flag,
    Items,
    RequestSchema,
    Text,
    TileCode,
    Whole,
    board,
    check_name,
    described,
    sentence,
)
from quatro.bots import LEVELS
from quatro.games import playing, seating
from quatro.rules import HAND_SIZE, MAX_ROUNDS, TILES, Scoring, Setup
from quatro.table import Options

MOST_NAME = 40
MOST_TURN_SECONDS = 604_800
PUBLIC_TURN_SECONDS = 300


class JoinRequest(RequestSchema):
    """Who is sitting down."""

    name = Text(1, MOST_NAME, check_name, **described("Printable, in any script.", "Ada"))
    age = Whole(0, 150, **described("The youngest starts. It is never shown to anyone."))


class SetupRequest(RequestSchema):
    """The first round's position, as tile codes. All other tiles are in the bag."""

    hands = Items(
        Items(TileCode(), 1, HAND_SIZE),
        2,
        4,
        **described("1-3 tiles for each seat.", required=True),
    )
    board = board(**described("Seven columns, bottom first. It need not obey matching."))
    draws = Items(
        TileCode(), 0, len(TILES), **described("The first tiles out of the bag, in order.")
    )

    @validates_schema
    def check_playable(self, data: dict[str, Any], **_: Any) -> None:
        try:
            Setup.from_dict(data)
        except ValueError as error:
            raise ValidationError(sentence(error)) from None


class CreateRequest(JoinRequest):
    """Every field is optional, and so is the body."""

    players = Whole(2, 4, **described("By default 2, or as many as `bots` or `setup` call for."))
    bots = Items(Choice(*LEVELS), 0, 3, **described("The service's bots, for the last seats."))
    public = Flag(**described("List it in the lobby. If not, its id is the invitation."))
    first_seat = Whole(0, 3, **described("Who opens. By default the youngest, else by lot."))
    rounds = Whole(1, MAX_ROUNDS, **described("By default 1, or 50 with a `target_score`."))
    target_score = Whole(1, 10_000, **described("End the game when someone has this many points."))
    scoring = Choice(
        *get_args(Scoring),
        **described("`wins`: 1 point a round. `tiles`: 10 plus the other hands."),
    )
    turn_seconds = Whole(
        1, MOST_TURN_SECONDS, **described("The clock. By default 300 if public, and none if not.")
    )
    seed = Text(0, 1024, **described("The same seed, options and moves give the same game."))
    setup = fields.Nested(SetupRequest, **described("Start from a position. Seat 0 opens."))

    @validates_schema
    def check_seats(self, data: dict[str, Any], **_: Any) -> None:
        players, bots = _players(data), len(data.get("bots", ()))
        if "setup" in data and (hands := len(data["setup"]["hands"])) != players:
            raise ValidationError(
                f"Give one hand for each of {players} seats, not {hands}.", "setup"
            )
        if bots >= players:
            fault = f"Seat 0 is yours, so {players} seats have room for {players - 1}, not {bots}."
            raise ValidationError(fault, "bots")
        if data.get("first_seat", 0) >= players:
            raise ValidationError(f"The seats are 0 to {players - 1}.", "first_seat")


def _players(body: dict[str, Any]) -> int:
    hands = len(body["setup"]["hands"]) if "setup" in body else 2
    return int(body.get("players") or max(hands, len(body.get("bots", ())) + 1))


@Endpoint(
    *("POST", "/v1/games", "games.create", shapes.Seating, 201),
    body=CreateRequest,
    token="optional",
    limit="create",
    example={"name": "Ada", "bots": ["careful"]},
)
def create(call: Call) -> Response:
    """Create a game

    Seats you at 0. Keep the token: it is your only key to the seat. The game starts when it is
    full, so give its id to the others, make it `public`, or fill it with `bots`.
    """
    body = call.body
    options = Options(
        players=_players(body),
        bots=tuple(body.get("bots", ())),
        public=body.get("public", False),
        first_seat=body.get("first_seat"),
        rounds=body.get("rounds", MAX_ROUNDS if "target_score" in body else 1),
        target_score=body.get("target_score"),
        scoring=body.get("scoring", "wins"),
        turn_seconds=body.get("turn_seconds", PUBLIC_TURN_SECONDS if body.get("public") else None),
    )
    setup = Setup.from_dict(body["setup"]) if "setup" in body else None
    tables = call.service.tables
    return call.seating(seating.create(tables, call.applicant(), options, body.get("seed"), setup))


@Endpoint(
    *("POST", "/v1/games/{id}/seats", "games.join", shapes.Seating, 201),
    body=JoinRequest,
    token="optional",
    limit="join",
    errors=("game_full", "seat_reserved", "game_over"),
    example={"name": "Bo"},
)
def join(call: Call, game_id: str) -> Response:
    """Join a game

    Takes the lowest free seat. The game starts when it is full.
    """
    return call.seating(seating.join(call.service.tables, call.applicant(), game_id))


@Endpoint(
    "POST",
    "/v1/games/{id}/leave",
    "games.leave",
    shapes.Game,
    token="required",
    errors=("game_over",),
)
def leave(call: Call, game_id: str) -> Response:
    """Leave a game

    Before the start, this frees your seat and ends your token. After it, you resign: your hand
    goes into the bag and play skips you.
    """
    caller = call.caller()
    table = playing.leave(call.service.tables, caller, call.attempt(caller), game_id)
    return call.game(table, caller, table.header.seat_of.get(caller.occupant))


@Endpoint(
    *("POST", "/v1/games/{id}/rematch", "games.rematch", shapes.Seating, 201),
    token="required",
    limit="join",
    errors=("not_finished", "not_started", "game_over"),
)
def rematch(call: Call, game_id: str) -> Response:
    """Ask for a rematch

    Everyone who asks gets their old seat in the same new game, with the same options and bots, a
    fresh seed and no `setup`. It is abandoned if one of them leaves it, or after ten minutes.
    """
    return call.seating(seating.rematch(call.service.tables, call.applicant(), game_id))
