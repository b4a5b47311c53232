"""What the API shows of a game's events, and the answers that hold them."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias, TypedDict

from quatro.table import views
from quatro.table.events import Leaving

_KIND = "Which kind of event this is."


class Stamp(TypedDict):
    version: Annotated[int, "The version of the game that this event belongs to."]
    at: Annotated[views.Timestamp, "When that version was made."]


class _SeatEvent(Stamp):
    seat: Annotated[int, "The seat that this happened to."]


class TilesMoved(_SeatEvent):
    count: Annotated[int, "How many tiles moved."]
    tiles: Annotated[list[views.Tile] | None, "Those tiles. It is null unless the seat is yours."]


class JoinedEvent(_SeatEvent):
    """Someone took a seat."""

    type: Annotated[Literal["joined"], _KIND]
    name: Annotated[str, "The name that they chose. Show it as text, never as markup."]


class LeftEvent(_SeatEvent):
    """Before the start, the seat is free again. After it, they are out: their hand is bagged."""

    type: Annotated[Literal["left"], _KIND]
    reason: Annotated[
        Leaving,
        "`left` was their choice, `timeout` was the clock, and `away` is a seeker who stopped "
        "asking.",
    ]


class RoundStartedEvent(Stamp):
    """A round began. Every hand is empty until the `drew` events that follow."""

    type: Annotated[Literal["round_started"], _KIND]
    round: Annotated[int, "The round's number, from 1."]
    board: Annotated[views.Board, "The first board. It is empty unless the game has a `setup`."]


class TurnStartedEvent(_SeatEvent):
    """A turn began, or its clock began again after the service was down."""

    type: Annotated[Literal["turn_started"], _KIND]
    deadline: Annotated[views.Timestamp | None, "When the turn runs out, if it has a clock."]


class PlacedEvent(_SeatEvent):
    """A tile went from a hand to the board."""

    type: Annotated[Literal["placed"], _KIND]
    tile: Annotated[views.Tile, "The tile that was placed."]
    column: Annotated[int, "The column that it was dropped into."]
    row: Annotated[int, "The row where it came to rest, after any push."]
    pushed_out: Annotated[views.Tile | None, "The bottom tile, if it was pushed into the bag."]


class SwappedEvent(_SeatEvent):
    """Two columns changed places."""

    type: Annotated[Literal["swapped"], _KIND]
    columns: Annotated[views.ColumnPair, "The two columns, the lower first."]


class DrewEvent(TilesMoved):
    """Tiles went from the bag to a hand."""

    type: Annotated[Literal["drew"], _KIND]


class ExchangedEvent(TilesMoved):
    """A tile went from a hand to the bag. A `drew` follows."""

    type: Annotated[Literal["exchanged"], _KIND]


class TakenEvent(TilesMoved):
    """A minus two took tiles from this seat's hand to the bag."""

    type: Annotated[Literal["taken"], _KIND]


class RoundEndedEvent(Stamp, views.RoundResult):
    """A round was won or drawn."""

    type: Annotated[Literal["round_ended"], _KIND]
    board: Annotated[views.Board, "The board as the round left it."]


class FinishedEvent(Stamp):
    """The game is over."""

    type: Annotated[Literal["finished"], _KIND]
    result: Annotated[views.Result, "Who won the game, and how."]


class DeclinedEvent(Stamp):
    """A player who was invited said no, so the game is abandoned."""

    type: Annotated[Literal["declined"], _KIND]
    name: Annotated[str, "That player's registered name."]


class RematchEvent(Stamp):
    """A player asked for a rematch."""

    type: Annotated[Literal["rematch"], _KIND]
    game: Annotated[str, "The new game's id."]


class RematchDeclinedEvent(_SeatEvent):
    """This seat's player turned the rematch down, and the new game is abandoned."""

    type: Annotated[Literal["rematch_declined"], _KIND]


Event: TypeAlias = (
    JoinedEvent
    | LeftEvent
    | RoundStartedEvent
    | TurnStartedEvent
    | PlacedEvent
    | SwappedEvent
    | DrewEvent
    | ExchangedEvent
    | TakenEvent
    | RoundEndedEvent
    | FinishedEvent
    | RematchEvent
    | RematchDeclinedEvent
    | DeclinedEvent
)


class Update(TypedDict):
    """What happened since some version, and where that leaves the game."""

    events: Annotated[list[Event], "The events, oldest first. Every version has at least one."]
    game: Annotated[views.Game, "The game after the last of them."]


class Replay(TypedDict):
    """A finished game with nothing hidden but ages."""

    format: Annotated[int, "The version of the replay format. Every later release reads it."]
    id: Annotated[str, "The id of the game that was played."]
    seed: Annotated[str, "The text from which every draw follows."]
    commitment: Annotated[
        str | None, "The SHA-256 of `seed`, as shown during play. It is null if `custom`."
    ]
    custom: Annotated[bool, "Whether the creator gave a `seed` or a `setup`, and knew the tiles."]
    options: Annotated[views.Options, "The terms that the game was played on."]
    setup: Annotated[views.Setup | None, "The first round's position, if the creator chose one."]
    seats: Annotated[list[views.Seat], "The seats as they were at the end."]
    opener: Annotated[int | None, "The seat that opened round 1. It is null if none began."]
    moves: Annotated[list[views.ReplayStep], "Every step, which is enough to play the game again."]
    events: Annotated[list[Event], "Every event, with every seat's tiles."]
    rounds: Annotated[Sequence[views.RoundResult], "How each round that was played out ended."]
    result: Annotated[views.Result, "Who won the game, and how."]
