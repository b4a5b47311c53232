"""What the API shows of the turns that a hand allows, and of those that were played."""

from typing import Annotated, Literal, TypeAlias, TypedDict

from quatro.table import views

Verdict: TypeAlias = Literal["sound", "risky", "missed_win"]

_RISK = "The chance, 0 to 1, that the next player holds a tile that then wins at once."


class Turn(TypedDict):
    """A whole turn: a drop, with its swap if it owes one. Or else a swap that is owed."""

    tile: Annotated[str, "The code of the tile that is placed. For an owed swap, it is empty."]
    column: Annotated[int, "The column that it is dropped into. For an owed swap, it is -1."]
    swap: Annotated[
        views.ColumnPair | None, "The two columns that are then swapped, if it owes a swap."
    ]
    steps: Annotated[list[views.Move], "The same turn as one or two moves, ready to post."]
    board: Annotated[views.BoardOfCodes, "The board after the turn, as tile codes."]
    wins: Annotated[bool, "Whether the turn makes a line."]
    risk: Annotated[float, _RISK]


class Analysis(TypedDict):
    """What a hand can do."""

    moves: Annotated[list[Turn], "Every whole turn. There are none if no tile can be placed."]


class ReviewedTurn(TypedDict):
    """A turn that was played, judged by what its player could see."""

    version: Annotated[int, "The version that the turn's first step made."]
    seat: Annotated[int, "The seat that played it."]
    steps: Annotated[list[views.Move], "Its moves: an exchange, a drop and a swap, or fewer."]
    risk: Annotated[float, _RISK]
    best: Annotated[
        Turn | None,
        "A win, or else the least risk on offer. It is null if nothing could be placed.",
    ]
    verdict: Annotated[
        Verdict,
        "`missed_win` passed over a win, and `risky` took 0.15 or more above the least risk on "
        "offer.",
    ]


class Review(TypedDict):
    """One round, turn by turn."""

    round: Annotated[int, "The round's number, from 1."]
    turns: Annotated[list[ReviewedTurn], "The turns in which a move was made, in order."]
