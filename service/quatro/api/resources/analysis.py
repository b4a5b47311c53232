"""The rules' look-ahead, for clients that have no rules of their own."""

from typing import Annotated, TypedDict

from marshmallow import ValidationError

from quatro.api.http import answers
from quatro.api.http.answers import Answer
from quatro.api.http.fields import TileCode, Whole, board, items, sentence
from quatro.api.http.inputs import Input, optional, required
from quatro.api.http.resource import Resource
from quatro.api.http.turns import Pause
from quatro.bots.lookahead import Risk, whole_turns
from quatro.rules import CODE, HAND_SIZE, TILES, tile_of
from quatro.rules.setup import board_from_codes, check_distinct
from quatro.rules.tiles import codes
from quatro.table import projection, views

resource = Resource("analysis", about="The rules' look-ahead, with no stored game.")


class AnalysisRequest(Input):
    """A position, as tile codes."""

    board = required(board(), "The seven columns, each with its bottom tile first.")
    hand = required(items(TileCode(), 1, HAND_SIZE), "The tiles that the mover holds.")
    next_holds = optional(
        Whole(1, HAND_SIZE),
        "How many tiles the next player holds, 3 by default.",
        default=HAND_SIZE,
    )

    def check(self) -> None:
        field = "board"
        try:
            placed = board_from_codes(self.board).tiles()
            field = "hand"
            check_distinct([*placed, *map(tile_of, self.hand)])
        except ValueError as error:
            raise ValidationError(sentence(error), field) from None


class Turn(TypedDict):
    """A whole turn: a drop, with its swap if it owes one."""

    tile: Annotated[str, "The code of the tile that is placed."]
    column: Annotated[int, "The column that it is dropped into."]
    swap: Annotated[list[int] | None, "The two columns that are then swapped, if it owes a swap."]
    steps: Annotated[list[views.Move], "The same turn as one or two moves, ready to post."]
    board: Annotated[list[list[str]], "The board after the turn, as tile codes."]
    wins: Annotated[bool, "Whether the turn makes a line."]
    risk: Annotated[
        float, "The chance, 0 to 1, that the next player holds a tile that then wins at once."
    ]


class Analysis(TypedDict):
    """What a hand can do."""

    moves: Annotated[list[Turn], "Every whole turn. There are none if no tile can be placed."]


@resource.route(
    "POST",
    "/v1/analysis",
    limit="analysis",
    costly=True,
    example={"board": [["R0"], ["R4"], [], [], [], [], []], "hand": ["R2", "G1"]},
)
def run(body: AnalysisRequest, pause: Pause) -> Answer[Analysis]:
    """Look one turn ahead

    This lists each whole turn with its board, whether it wins, and its risk: the chance that
    `next_holds` tiles (one, after a minus two), drawn from those that are neither on the given
    board nor in the given hand, hold an immediate win. Nothing is stored.
    """
    position, hand = board_from_codes(body.board), [*map(tile_of, body.hand)]
    unseen = sorted(set(TILES).difference(position.tiles(), hand))
    risk = Risk(unseen, body.next_holds)
    moves: list[Turn] = []
    for turn in whole_turns(position, hand):  # at most 3 * 7 * 21
        assert turn.place
        moves.append(
            {
                "tile": CODE[turn.place.tile],
                "column": turn.place.column,
                "swap": [turn.swap.left, turn.swap.right] if turn.swap else None,
                "steps": [projection.move(move) for move in (turn.place, turn.swap) if move],
                "board": [codes(stack) for stack in turn.board.columns],
                "wins": turn.wins,
                "risk": risk.after(turn),
            }
        )
        pause()
    return answers.json({"moves": moves})
