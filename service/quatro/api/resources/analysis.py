"""The rules' look-ahead, for clients that have no rules of their own."""

import time
from typing import Any

from flask import Response
from marshmallow import ValidationError, fields, validates_schema

from quatro.api.http.call import Call
from quatro.api.http.endpoint import Endpoint
from quatro.api.http.fields import Items, RequestSchema, TileCode, Whole, board, described, sentence
from quatro.api.http.shapes import Either, Shape, about, list_of
from quatro.bots.lookahead import Risk, whole_turns
from quatro.rules import CODE, HAND_SIZE, TILES, tile_of
from quatro.rules.setup import board_from_codes, check_distinct
from quatro.rules.tiles import codes

TURNS_BETWEEN_YIELDS = 16


class AnalysisRequest(RequestSchema):
    """A position, as tile codes."""

    board = board(**described("Seven columns, each bottom first.", required=True))
    hand = Items(TileCode(), 1, HAND_SIZE, **described("The mover's tiles.", required=True))
    next_holds = Whole(
        1, HAND_SIZE, **described("The size of the next player's hand; 3 by default.")
    )

    @validates_schema
    def check_position(self, data: dict[str, Any], **_: Any) -> None:
        field = "board"
        try:
            placed = board_from_codes(data["board"]).tiles()
            field = "hand"
            check_distinct([*placed, *map(tile_of, data["hand"])])
        except ValueError as error:
            raise ValidationError(sentence(error), field) from None


class Turn(Shape):
    """A whole turn: a drop, with its swap if it owes one."""

    tile = fields.String(**about("The tile that is placed."))
    column = fields.Integer(**about("Where."))
    swap = fields.List(fields.Integer(), **about("The columns that are then swapped.", null=True))
    steps = fields.List(Either("Move"), **about("The same as one or two moves, ready to post."))
    board = fields.List(fields.List(fields.String()), **about("The board after it, as tile codes."))
    wins = fields.Boolean(**about("It makes a line."))
    risk = fields.Float(
        **about("The chance, 0 to 1, that the next player holds a tile that then wins at once.")
    )


class Analysis(Shape):
    """What a hand can do."""

    moves = list_of(Turn, "Every whole turn; none if the hand is stuck.")


@Endpoint(
    *("POST", "/v1/analysis", "analysis.run", Analysis),
    body=AnalysisRequest,
    limit="analysis",
    example={"board": [["R0"], ["R4"], [], [], [], [], []], "hand": ["R2", "G1"]},
)
def run(call: Call) -> Response:
    """Look one turn ahead

    Lists each whole turn with its board, whether it wins, and its risk: the chance that
    `next_holds` tiles (one, after a minus two), drawn from those that are neither on the given
    board nor in the given hand, hold an immediate win. Nothing is stored.
    """
    position, hand = board_from_codes(call.body["board"]), [*map(tile_of, call.body["hand"])]
    unseen = sorted(set(TILES).difference(position.tiles(), hand))
    risk = Risk(unseen, call.body.get("next_holds", HAND_SIZE))
    moves = []
    for index, turn in enumerate(whole_turns(position, hand), 1):  # at most 3 * 7 * 21
        assert turn.place
        moves.append(
            {
                "tile": CODE[turn.place.tile],
                "column": turn.place.column,
                "swap": turn.swap and [turn.swap.left, turn.swap.right],
                "steps": [move.to_dict() for move in (turn.place, turn.swap) if move],
                "board": [codes(stack) for stack in turn.board.columns],
                "wins": turn.wins,
                "risk": risk.after(turn),
            }
        )
        if index % TURNS_BETWEEN_YIELDS == 0:
            time.sleep(1e-5)  # lets other requests in, which sleep(0) would not
    return call.json({"moves": moves})
