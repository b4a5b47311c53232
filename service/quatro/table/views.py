"""What the API shows of a game. The spec's schemas are made from these, with their descriptions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, NewType, TypeAlias, TypedDict

from quatro.levels import Level
from quatro.rules import COLUMNS, Phase, Scoring
from quatro.rules.events import Reason
from quatro.rules.tiles import Action, Color
from quatro.table.events import Leaving
from quatro.table.table import Status

Timestamp = NewType("Timestamp", str)


@dataclass(frozen=True, eq=False)
class Added:
    """Marks a field that release 1.0 did not have: `Annotated[TYPE, TEXT, Added(default)]`.

    The service always gives it. The SDK has the default for an older service that does not.
    """

    default: object


@dataclass(frozen=True)
class Length:
    """Marks a list that always has this many items, so that it fits a request which demands it."""

    items: int


class Tile(TypedDict):
    """One of the 44 tiles."""

    code: Annotated[str, "Its colour, number and action together, such as `R2` or `G1S`."]
    color: Annotated[Color, "The tile's colour."]
    number: Annotated[int, "The tile's number, from 0 to 5."]
    action: Annotated[Action | None, "What placing it sets off. It is null for a plain tile."]


Board: TypeAlias = Annotated[list[list[Tile]], Length(COLUMNS)]
BoardOfCodes: TypeAlias = Annotated[list[list[str]], Length(COLUMNS)]
ColumnPair: TypeAlias = Annotated[list[int], Length(2)]

_KIND_OF_MOVE = "Which kind of move this is. It also ends the path that the move is posted to."


class PlaceMove(TypedDict):
    """Drop a tile into a column."""

    type: Annotated[Literal["place"], _KIND_OF_MOVE]
    tile: Annotated[str, "The code of the tile to place."]
    column: Annotated[int, "The column to drop it into, from 0 on the left to 6."]


class SwapMove(TypedDict):
    """Exchange two columns, after a swap tile."""

    type: Annotated[Literal["swap"], _KIND_OF_MOVE]
    columns: Annotated[ColumnPair, "The two columns that change places, the lower first."]


class ExchangeMove(TypedDict):
    """Put a tile into the bag and draw one."""

    type: Annotated[Literal["exchange"], _KIND_OF_MOVE]
    tile: Annotated[str, "The code of the tile to give up."]


Move: TypeAlias = PlaceMove | SwapMove | ExchangeMove


class Cell(TypedDict):
    """A place on the board."""

    column: Annotated[int, "The column, from 0 on the left to 6."]
    row: Annotated[int, "The row, from 0 at the bottom to 5."]


class Line(TypedDict):
    """Four in a row."""

    match: Annotated[Literal["color", "number"], "What the four tiles share."]
    cells: Annotated[list[Cell], "The four cells, from one end of the line to the other."]


class RoundResult(TypedDict):
    """A round that was played out."""

    winner: Annotated[int | None, "The seat that made a line. It is null in a draw."]
    points: Annotated[int, "What the winner scored for this round."]
    line: Annotated[Line | None, "The line that won the round. It is null in a draw."]


class Result(TypedDict):
    """How a game ended."""

    winners: Annotated[list[int], "The seats that won. Several share a win, and a draw has none."]
    reason: Annotated[
        Reason,
        "`line` ends a game of one round, and `score` one of several. `forfeit` means that the "
        "others went out. An `abandoned` game never began.",
    ]


class Seat(TypedDict):
    """What everyone may know of a player."""

    seat: Annotated[int, "The seat's number, from 0 to 3. Play goes up the numbers."]
    name: Annotated[str, "The name that the player chose. Show it as text, never as markup."]
    bot: Annotated[Level | None, "The level, if this is one of the service's bots."]
    player: Annotated[str | None, "A registered player's name. It is null for a guest or a bot."]
    tiles: Annotated[int, "How many tiles this player holds."]
    score: Annotated[int, "The points that this player has won in the rounds so far."]
    out: Annotated[bool, "Whether this player has left or run out of time."]


class Options(TypedDict):
    """The game's options, with their defaults filled in."""

    players: Annotated[int, "How many seats the game has."]
    bots: Annotated[Sequence[Level], "The levels of the service's bots that play in it."]
    public: Annotated[bool, "Whether the lobby lists the game."]
    first_seat: Annotated[int | None, "The seat that opens, if the game's creator named one."]
    rounds: Annotated[int, "The most rounds that will be played."]
    target_score: Annotated[int | None, "The score that ends the game early, if there is one."]
    scoring: Annotated[Scoring, "`wins` gives 1 point a round, `tiles` 10 plus the other hands."]
    turn_seconds: Annotated[int | None, "The seconds for each turn. It is null with no clock."]


class Game(TypedDict):
    """A game as one seat, or a spectator, sees it. Every key is always present."""

    id: Annotated[str, "The game's id. In a private game, it is also the invitation."]
    version: Annotated[int, "It starts at 1, and each change adds one, such as a join or a move."]
    status: Annotated[Status, "A game is `waiting` until all its seats are taken."]
    round: Annotated[int | None, "The present round, from 1. It is null before the start."]
    turn: Annotated[int | None, "The seat to move. It is null unless the game is being played."]
    phase: Annotated[Phase | None, "The kind of move that `turn` owes."]
    board: Annotated[Board, "The seven columns from the left, each with its bottom tile first."]
    bag: Annotated[int, "How many tiles are in the bag."]
    seats: Annotated[list[Seat], "The taken seats. Before the start, their numbers can have gaps."]
    you: Annotated[int | None, "Your seat's number. It is null for a spectator."]
    hand: Annotated[list[Tile], "Your tiles. A spectator has none."]
    legal_moves: Annotated[
        list[Move],
        "Every move that you may make now, so none unless it is your turn. Post one unchanged to "
        "`moves/{type}`.",
    ]
    deadline: Annotated[Timestamp | None, "When `turn` runs out of time, if it has a clock."]
    rounds: Annotated[
        Sequence[RoundResult], "The rounds that were played out. The events have their last boards."
    ]
    result: Annotated[Result | None, "How the game ended. It is null until then."]
    rematch: Annotated[str | None, "The id of this game's rematch, once someone has asked for it."]
    rematch_of: Annotated[str | None, "In a rematch, the id of the game to ask for a seat."]
    options: Annotated[Options, "The terms that the game is played on."]
    custom: Annotated[bool, "Whether its creator gave a `seed` or a `setup`, and knows the tiles."]
    rated: Annotated[bool, "Whether it came from matchmaking, and so counts on the ladder."]
    commitment: Annotated[
        str | None, "The SHA-256 of the seed that the replay reveals. It is null if `custom`."
    ]
    created_at: Annotated[Timestamp, "When the game was created."]
    stream_url: Annotated[
        str, "The path to give an `EventSource`. A seat's path holds a key, so keep it secret."
    ]
    invited: Annotated[list[str], "In a challenge, the players who are still awaited.", Added([])]
    tournament: Annotated[str | None, "The id of its tournament, if it has one.", Added(None)]


class Seating(TypedDict):
    """A seat that you have taken."""

    token: Annotated[
        str | None, "Your key to the seat. It is null for a registered player, who has their own."
    ]
    seat: Annotated[int, "Your seat's number."]
    game: Annotated[Game, "The game as you see it."]


class Setup(TypedDict):
    """The position that a game's creator chose, as tile codes."""

    hands: Annotated[list[list[str]], "The tiles that each seat began with."]
    board: Annotated[BoardOfCodes, "The seven columns, each with its bottom tile first."]
    draws: Annotated[list[str], "The first tiles to come out of the bag, in order."]


class ReplayStep(TypedDict):
    """A move, or a player going out."""

    version: Annotated[int, "The version that this step made."]
    seat: Annotated[int, "The seat that moved or went out."]
    move: Annotated[Move | None, "The move. It is null if the player went out."]
    left: Annotated[Leaving | None, "Why the player went out. It is null for a move."]
