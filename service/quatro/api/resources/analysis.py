"""Serve the rules' look-ahead, for clients that have no rules of their own."""

from typing import get_args

from marshmallow import ValidationError

from quatro.api import responses
from quatro.api.blueprint import ApiBlueprint
from quatro.api.context import pace_costly_work
from quatro.api.fields import TileCode, WholeNumber, as_sentence, board, items, one_of
from quatro.api.inputs import Input, optional, required
from quatro.api.responses import Response
from quatro.rules import HAND_SIZE, Phase, tile_of
from quatro.rules.deal import board_from_codes, check_distinct
from quatro.views import advice
from quatro.views.schemas import Analysis
from quatro.views.text.advice import analysis_text

PHASES: tuple[Phase, ...] = get_args(Phase)

blueprint = ApiBlueprint("analysis", __name__, about="The rules' look-ahead, with no stored game.")


class AnalysisRequest(Input):
    """A position, as tile codes or as a Game's own tiles."""

    board = required(board(), "The seven columns, each with its bottom tile first.")
    hand = required(items(TileCode(), 0, HAND_SIZE), "The tiles that the mover holds.")
    phase = optional(
        one_of(PHASES), "A Game's `phase`. With `swap`, you get the swaps that are on offer."
    )
    next_holds = optional(
        WholeNumber(1, HAND_SIZE),
        "How many tiles the next player holds, 3 by default.",
        default=HAND_SIZE,
    )

    def check(self) -> None:
        """Check that the board is possible, and that no tile comes twice in it and the hand.

        The hand may be empty only when a swap is owed.
        """
        if not self.hand and self.phase != "swap":
            raise ValidationError("Give 1 to 3 tiles, unless `phase` is `swap`.", "hand")
        try:
            placed = board_from_codes(self.board).tiles()
        except ValueError as error:
            raise ValidationError(as_sentence(error), "board") from None
        try:
            check_distinct([*placed, *map(tile_of, self.hand)])
        except ValueError as error:
            raise ValidationError(as_sentence(error), "hand") from None


@blueprint.post(
    "/v1/analysis",
    limit="analysis",
    costly=True,
    example={"board": [["R0"], ["R4"], [], [], [], [], []], "hand": ["R2", "G1"]},
)
def run(body: AnalysisRequest) -> Response[Analysis]:
    """Look one turn ahead

    This lists each whole turn with its board, whether it wins, and its risk: the chance that
    `next_holds` tiles (one, after a minus two), drawn from those that are neither on the given
    board nor in the given hand, hold an immediate win. Nothing is stored.
    """
    moves = []
    for turn in advice.analyse_position(
        board_from_codes(body.board),
        [*map(tile_of, body.hand)],
        next_holds=body.next_holds,
        owes_swap=body.phase == "swap",
    ):
        moves.append(turn)
        pace_costly_work()
    analysis: Analysis = {"moves": moves}
    return responses.show(analysis, analysis_text)
