"""The facts that a refusal can name. Each Code says which of them it has."""

from typing import Annotated, Any, NotRequired, Self, TypedDict, cast


class PlayableTile(TypedDict):
    """A tile of yours that can be placed."""

    tile: Annotated[str, "The code of the tile."]
    fits: Annotated[list[int], "The columns that it may be dropped into."]


class FieldFault(TypedDict):
    """What is wrong with one field."""

    field: Annotated[str, "The field, with the path into it if it has parts, as in `hand[1]`."]
    reason: Annotated[
        str,
        "It is `missing` or `unknown`, out of `range`, of the wrong `length`, no known `choice`, "
        "`unprintable`, or otherwise `invalid`.",
    ]
    least: NotRequired[Annotated[int, "The least value or length that is allowed."]]
    most: NotRequired[Annotated[int, "The greatest value or length that is allowed."]]
    choices: NotRequired[Annotated[list[str], "The values or fields that you may have meant."]]


class Fault(str):
    """The message for a wrong field, which carries its facts through marshmallow."""

    facts: FieldFault

    def __new__(cls, message: str, reason: str, **facts: Any) -> Self:
        fault = super().__new__(cls, message)
        fault.facts = cast(FieldFault, {"field": "", "reason": reason, **facts})
        return fault


def facts_of(message: str, field: str) -> FieldFault:
    known = message if isinstance(message, Fault) else Fault(message, "invalid")
    return {**known.facts, "field": field + known.facts["field"]}


class ProblemParams(TypedDict):
    """The facts of a problem. The spec's `x-problems` lists those of each code."""

    reason: NotRequired[Annotated[str, "Which of this code's causes it is."]]
    tile: NotRequired[Annotated[str, "The code of the tile that you named."]]
    column: NotRequired[Annotated[int, "The column that you named."]]
    touches: NotRequired[Annotated[list[str], "The tiles that it would touch there."]]
    fits: NotRequired[Annotated[list[int], "The columns that this tile does fit."]]
    playable: NotRequired[Annotated[list[PlayableTile], "Those of your tiles that fit somewhere."]]
    hand: NotRequired[Annotated[list[str], "The tiles that you hold."]]
    phase: NotRequired[Annotated[str, "The kind of move that you owe."]]
    turn: NotRequired[Annotated[int, "The seat that is to move."]]
    version: NotRequired[Annotated[int, "The version that the game is at."]]
    sent: NotRequired[Annotated[int, "The version that you sent."]]
    status: NotRequired[Annotated[str, "The status that the game or tournament has."]]
    entrants: NotRequired[Annotated[int, "How many entrants the tournament has."]]
    free_seats: NotRequired[Annotated[int, "How many seats are still to be taken."]]
    game: NotRequired[Annotated[str, "The id of the game to turn to."]]
    name: NotRequired[Annotated[str, "The name of the player that it is about."]]
    faults: NotRequired[Annotated[list[FieldFault], "What is wrong with each field."]]
    methods: NotRequired[Annotated[list[str], "The methods that this route takes."]]
    bytes: NotRequired[Annotated[int, "The size that you must stay within."]]
    limit: NotRequired[Annotated[str, "The name of the limit."]]
    requests: NotRequired[Annotated[int, "How many requests the limit allows."]]
    seconds: NotRequired[Annotated[int, "The time that the limit covers."]]
    retry_after: NotRequired[Annotated[int, "The seconds to wait before you try again."]]
