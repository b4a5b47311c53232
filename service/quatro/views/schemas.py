"""What the API shows. The spec's schemas are made from these, with their descriptions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, NewType, NotRequired, TypeAlias, TypedDict

from quatro.bots.levels import Level
from quatro.model.enums import Decider, NoticeType, Outcome, Stall, System, TournamentStatus
from quatro.model.events import Leaving
from quatro.model.game import Status
from quatro.model.header import OpenerChosenBy
from quatro.model.rounds import Cell as Cell
from quatro.model.rounds import Line as Line
from quatro.model.rounds import RoundResult as RoundResult
from quatro.rules import COLUMNS, Phase, Scoring
from quatro.rules.events import Reason
from quatro.rules.tiles import Action, Color

Timestamp = NewType("Timestamp", str)


@dataclass(frozen=True)
class Length:
    """Marks a list that always has this many items, so that it fits a request which demands it."""

    items: int


# Tiles and moves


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


# Games

_WHY_OPENER = (
    "What decided who opened round 1: `creator` for a `first_seat` or a `setup`, `age` if anyone "
    "gave one, or else `lot`. It is null before the start."
)


class Result(TypedDict):
    """How a game ended."""

    winners: Annotated[list[int], "The seats that won. Several share a win, and a draw has none."]
    reason: Annotated[
        Reason,
        "`line` ends a game of one round, and `score` one of several. `forfeit` means that the "
        "others went out. An `abandoned` game never began, or was stopped.",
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
    opener_chosen_by: Annotated[OpenerChosenBy | None, _WHY_OPENER]
    board: Annotated[Board, "The seven columns from the left, each with its bottom tile first."]
    bag: Annotated[int, "How many tiles are in the bag."]
    seats: Annotated[list[Seat], "The taken seats. Before the start, their numbers can have gaps."]
    you: Annotated[int | None, "Your seat's number. It is null for a spectator."]
    hand: Annotated[list[Tile], "Your tiles. A spectator has none."]
    legal_moves: Annotated[
        list[Move],
        "Every move that you may make now, so none unless it is your turn. Post one unchanged to "
        "`moves`.",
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
    invited: Annotated[list[str], "In a challenge, the players who are still awaited."]
    tournament: Annotated[
        str | None, "The id of its tournament. A private one's shows only to a seat."
    ]


class Seating(TypedDict):
    """A seat that you have taken."""

    token: Annotated[
        str | None, "Your key to the seat. It is null for a registered player, who has their own."
    ]
    seat: Annotated[int, "Your seat's number."]
    game: Annotated[Game, "The game as you see it."]


# Events

_KIND_OF_EVENT = "Which kind of event this is."


# Stamp, _SeatEvent and TilesMoved only hold the fields that events share.
class Stamp(TypedDict):
    version: Annotated[int, "The version of the game that this event belongs to."]
    at: Annotated[Timestamp, "When that version was made."]


class _SeatEvent(Stamp):
    seat: Annotated[int, "The seat that this happened to."]


class TilesMoved(_SeatEvent):
    count: Annotated[int, "How many tiles moved."]
    tiles: Annotated[list[Tile] | None, "Those tiles. It is null unless the seat is yours."]


class JoinedEvent(_SeatEvent):
    """Someone took a seat."""

    type: Annotated[Literal["joined"], _KIND_OF_EVENT]
    name: Annotated[str, "The name that they chose. Show it as text, never as markup."]


class LeftEvent(_SeatEvent):
    """Before the start, the seat is free again. After it, they are out: their hand is bagged."""

    type: Annotated[Literal["left"], _KIND_OF_EVENT]
    reason: Annotated[
        Leaving,
        "`left` was their choice, `timeout` was the clock, and `away` is a seeker who stopped "
        "asking.",
    ]


class RoundStartedEvent(Stamp):
    """A round began. Every hand is empty until the `drew` events that follow."""

    type: Annotated[Literal["round_started"], _KIND_OF_EVENT]
    round: Annotated[int, "The round's number, from 1."]
    board: Annotated[Board, "The first board. It is empty unless the game has a `setup`."]


class TurnStartedEvent(_SeatEvent):
    """A turn began, or got a later deadline because the service had held it up."""

    type: Annotated[Literal["turn_started"], _KIND_OF_EVENT]
    deadline: Annotated[Timestamp | None, "When the turn runs out, if it has a clock."]


class PlacedEvent(_SeatEvent):
    """A tile went from a hand to the board."""

    type: Annotated[Literal["placed"], _KIND_OF_EVENT]
    tile: Annotated[Tile, "The tile that was placed."]
    column: Annotated[int, "The column that it was dropped into."]
    row: Annotated[int, "The row where it came to rest, after any push."]
    pushed_out: Annotated[Tile | None, "The bottom tile, if it was pushed into the bag."]


class SwappedEvent(_SeatEvent):
    """Two columns changed places."""

    type: Annotated[Literal["swapped"], _KIND_OF_EVENT]
    columns: Annotated[ColumnPair, "The two columns, the lower first."]


class DrewEvent(TilesMoved):
    """Tiles went from the bag to a hand."""

    type: Annotated[Literal["drew"], _KIND_OF_EVENT]


class ExchangedEvent(TilesMoved):
    """A tile went from a hand to the bag. A `drew` follows."""

    type: Annotated[Literal["exchanged"], _KIND_OF_EVENT]


class TakenEvent(TilesMoved):
    """A minus two took tiles from this seat's hand to the bag."""

    type: Annotated[Literal["taken"], _KIND_OF_EVENT]


class CountedEvent(_SeatEvent):
    """With `scoring: tiles`, a won round's other hands are laid face up. `round_ended` follows."""

    type: Annotated[Literal["counted"], _KIND_OF_EVENT]
    tiles: Annotated[list[Tile], "The tiles that this seat was left with."]
    points: Annotated[int, "What they add to the 10 that the round's winner gets."]


class RoundEndedEvent(Stamp, RoundResult):
    """A round was won or drawn."""

    type: Annotated[Literal["round_ended"], _KIND_OF_EVENT]
    board: Annotated[Board, "The board as the round left it."]


class FinishedEvent(Stamp):
    """The game is over."""

    type: Annotated[Literal["finished"], _KIND_OF_EVENT]
    result: Annotated[Result, "Who won the game, and how."]


class DeclinedEvent(Stamp):
    """A player who was invited said no, so the game is abandoned."""

    type: Annotated[Literal["declined"], _KIND_OF_EVENT]
    name: Annotated[str, "That player's registered name."]


class RematchEvent(Stamp):
    """A player asked for a rematch."""

    type: Annotated[Literal["rematch"], _KIND_OF_EVENT]
    game: Annotated[str, "The new game's id."]


class RematchDeclinedEvent(_SeatEvent):
    """This seat's player turned the rematch down, and the new game is abandoned."""

    type: Annotated[Literal["rematch_declined"], _KIND_OF_EVENT]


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
    | CountedEvent
    | RoundEndedEvent
    | FinishedEvent
    | RematchEvent
    | RematchDeclinedEvent
    | DeclinedEvent
)


class Update(TypedDict):
    """What happened since some version, and where that leaves the game."""

    events: Annotated[list[Event], "The events, oldest first. Every version has at least one."]
    game: Annotated[Game, "The game after the last of them."]


# Replays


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


class Replay(TypedDict):
    """A finished game with nothing hidden but ages."""

    format: Annotated[int, "The version of the replay format. Every later release reads it."]
    id: Annotated[str, "The id of the game that was played."]
    seed: Annotated[str, "The text from which every draw follows."]
    commitment: Annotated[
        str | None, "The SHA-256 of `seed`, as shown during play. It is null if `custom`."
    ]
    custom: Annotated[bool, "Whether the creator gave a `seed` or a `setup`, and knew the tiles."]
    options: Annotated[Options, "The terms that the game was played on."]
    setup: Annotated[Setup | None, "The first round's position, if the creator chose one."]
    seats: Annotated[list[Seat], "The seats as they were at the end."]
    opener: Annotated[int | None, "The seat that opened round 1. It is null if none began."]
    moves: Annotated[list[ReplayStep], "Every step, which is enough to play the game again."]
    events: Annotated[list[Event], "Every event, with every seat's tiles."]
    rounds: Annotated[Sequence[RoundResult], "How each round that was played out ended."]
    result: Annotated[Result, "Who won the game, and how."]
    # Files that were saved before 2.0.0 lack these.
    opener_chosen_by: NotRequired[Annotated[OpenerChosenBy | None, _WHY_OPENER]]
    rated: NotRequired[Annotated[bool, "Whether it came from matchmaking."]]
    rematch_of: NotRequired[Annotated[str | None, "In a rematch, the id of the game before it."]]
    tournament: NotRequired[Annotated[str | None, "The id of its tournament, if that is public."]]


# Analysis and reviews

Verdict: TypeAlias = Literal["sound", "risky", "losing", "missed_win", "cornered"]

_RISK = "The chance, 0 to 1, that the next player holds a tile that then wins at once."


class Turn(TypedDict):
    """A whole turn: a drop, with its swap if it owes one. Or else a swap that is owed."""

    tile: Annotated[str | None, "The code of the tile that is placed. It is null for an owed swap."]
    column: Annotated[
        int | None, "The column that it is dropped into. It is null for an owed swap."
    ]
    swap: Annotated[ColumnPair | None, "The two columns that are then swapped, if it owes a swap."]
    steps: Annotated[list[Move], "The same turn as one or two moves, ready to post."]
    board: Annotated[BoardOfCodes, "The board after the turn, as tile codes."]
    wins: Annotated[bool, "Whether the turn makes a line."]
    risk: Annotated[float, _RISK]


class Analysis(TypedDict):
    """What a hand can do."""

    moves: Annotated[list[Turn], "Every whole turn. There are none if no tile can be placed."]


class ReviewedTurn(TypedDict):
    """A turn that was played, judged by what its player could see."""

    version: Annotated[int, "The version that the turn's first step made."]
    before: Annotated[int, "The version at which its player had to choose."]
    seat: Annotated[int, "The seat that played it."]
    steps: Annotated[list[Move], "Its moves: an exchange, a drop and a swap, or fewer."]
    risk: Annotated[float, _RISK]
    best: Annotated[
        Turn | None,
        "A win, or else the least risk on offer. It is null if nothing could be placed.",
    ]
    verdict: Annotated[
        Verdict,
        "The first that applies. `missed_win` passed over a win. After `losing` the next player "
        "won at once, though less risk was on offer. After `cornered` the next player won at once, "
        "and no turn had less risk. `risky` took 0.15 or more above the least.",
    ]


class Review(TypedDict):
    """One round, turn by turn."""

    round: Annotated[int, "The round's number, from 1."]
    turns: Annotated[list[ReviewedTurn], "The turns in which a move was made, in order."]


# Webhooks

DeliveryType: TypeAlias = Literal["your_turn", "game_finished"]


class Webhook(TypedDict):
    """Where a seat's turns are sent. Its secret is never shown."""

    url: Annotated[str, "The URL. Only you can see it."]
    active: Annotated[bool, "False once it is given up on, or has answered 410. Set it again."]
    accept_challenges: Annotated[int, "As you set it. It is 0 for a seat's own webhook."]
    failures: Annotated[int, "How many tries in a row have failed, or had a wrong answer."]
    last_error: Annotated[str | None, "What was wrong with the last try or its move, if anything."]


class Delivery(TypedDict):
    """What a webhook is sent."""

    type: Annotated[DeliveryType, "Why it is sent."]
    game: Annotated[Game, "The game, as your seat sees it."]
    events: Annotated[list[Event], "The events since the last delivery of this game."]
    seconds: Annotated[float | None, "The time left to answer with a move. It is null at the end."]
    seed: Annotated[int, "A seed below 2³¹ for your own random numbers, fixed for this game."]


# Players

_DISPLAY_NAME = "Their name in any script, if they gave one. It is not unique. Show it as text."


class Player(TypedDict):
    """A record on the ladder. It outlives its games."""

    name: Annotated[str, "Their unique handle, in the letter case that it was registered with."]
    bot: Annotated[bool, "Whether this is one of the service's own bots, there as a landmark."]
    rating: Annotated[float, "The player's estimated strength. Everyone starts at 1500."]
    uncertainty: Annotated[
        float, "The rating's standard deviation. It starts at 500. A bot's is 0."
    ]
    games: Annotated[int, "How many rated games have been counted."]
    wins: Annotated[int, "How many of those games the player won."]
    draws: Annotated[int, "How many of those games were draws."]
    losses: Annotated[int, "How many of those games the player lost, left or ran out of time in."]
    bot_games: Annotated[int, "How many of those games had two seats, and a bot in the other."]
    bot_rating: Annotated[float | None, "A rating from the `bot_games` alone, or null with none."]
    held: Annotated[
        bool,
        "Whether `rating` is held down to 150 above `bot_rating`, the most for a ranked player.",
    ]
    provisional: Annotated[bool, "Whether they have no rank yet, with fewer than 10 `bot_games`."]
    rank: Annotated[int | None, "Their place from 1, among those who are not provisional."]
    online: Annotated[bool, "Whether their token was used in about the last minute."]
    display_name: Annotated[str | None, _DISPLAY_NAME]


class Registration(TypedDict):
    """A player and their token."""

    player: Annotated[Player, "The player's record on the ladder."]
    token: Annotated[str, "It opens all of this player's seats. Only `app.sign_in` shows it again."]


class RecordedSeat(TypedDict):
    """Who sat in a seat."""

    name: Annotated[str, "The name that they chose. Show it as text, never as markup."]
    player: Annotated[str | None, "A registered player's name. It is null for a guest or a bot."]
    bot: Annotated[Level | None, "The level, if it was one of the service's bots."]


class Record(TypedDict):
    """One finished game of one player. It outlives the game."""

    id: Annotated[str, "The id of the game."]
    finished_at: Annotated[Timestamp, "When the game ended."]
    seat: Annotated[int, "The seat that this player had."]
    seats: Annotated[list[RecordedSeat], "Everyone in the game, by seat."]
    outcome: Annotated[Outcome, "How it went for this player. An `aborted` game did not count."]
    reason: Annotated[Reason, "How the game ended. It is `abandoned` if it was stopped."]
    custom: Annotated[bool, "Whether its creator gave a `seed` or a `setup`."]
    rated: Annotated[bool, "Whether it came from matchmaking."]
    rating_before: Annotated[float | None, "This player's rating before it, if it was counted."]
    rating_after: Annotated[float | None, "Their rating after it, if it was counted."]
    tournament: Annotated[str | None, "The id of its tournament, if it had one."]
    replay: Annotated[bool, "Whether the game and its replay are still there."]


class Versus(TypedDict):
    """How one player has done against another."""

    games: Annotated[int, "How many of their games count."]
    wins: Annotated[int, "How many of those the first player won."]
    draws: Annotated[int, "How many of those were draws."]
    losses: Annotated[int, "How many of those the first player lost."]


class Notice(TypedDict):
    """Something that a player should know of."""

    id: Annotated[int, "It starts at 1, and rises by 1 with each of this player's notices."]
    at: Annotated[Timestamp, "When it happened."]
    type: Annotated[NoticeType, "What has happened."]
    game: Annotated[str | None, "The id of the game that it is about, if any."]
    tournament: Annotated[str | None, "The id of the tournament that it is about, if any."]


class Notices(TypedDict):
    """The notices that you asked for."""

    items: Annotated[list[Notice], "They come oldest first."]


# Tournaments

Ending: TypeAlias = Literal["win", "draw", "no_show", "walkover", "bye", "aborted"]


class TournamentOptions(TypedDict):
    """The tournament's options, with their defaults filled in."""

    system: Annotated[System, "In a `round_robin` every two meet. A `swiss` pairs equal scores."]
    rounds: Annotated[int | None, "The rounds that were asked for in a Swiss, if any were."]
    games: Annotated[int, "How many games each pairing has."]
    turn_seconds: Annotated[int, "The seconds for each turn."]
    pause_seconds: Annotated[int, "The seconds of rest between two rounds."]
    bots: Annotated[Sequence[Level], "The service's bots that were entered."]
    invite: Annotated[
        Sequence[str] | None, "Who may enter, besides its organiser. Null lets anyone."
    ]
    public: Annotated[bool, "Whether it and its games are listed."]


class Standing(TypedDict):
    """One entrant's place in a tournament."""

    rank: Annotated[
        int, "From 1, by points, the tie-break and then their own games. Ties share a rank."
    ]
    name: Annotated[str, "A registered player's name, or a bot's, such as `Careful bot`."]
    bot: Annotated[Level | None, "The level, if this is one of the service's bots."]
    points: Annotated[float, "A win is 1 and a draw a half. A Swiss bye is half of `games`."]
    games: Annotated[int, "The sum of `wins`, `draws` and `losses`."]
    wins: Annotated[int, "The games won, with walkovers."]
    draws: Annotated[int, "The games that were drawn."]
    losses: Annotated[int, "The games lost, with walkovers."]
    tiebreak: Annotated[float, "It is Sonneborn-Berger in a round robin, and Buchholz in a Swiss."]
    withdrawn: Annotated[bool, "Whether they have been withdrawn since the start."]
    removed: Annotated[bool, "Whether it was the organiser who withdrew them. They then rank last."]
    display_name: Annotated[str | None, _DISPLAY_NAME]


class Tournament(TypedDict):
    """An event of two-seat games, which runs itself once it is started."""

    id: Annotated[str, "The tournament's id. In a private one, it is also the invitation."]
    version: Annotated[int, "It starts at 1, and rises with each change."]
    name: Annotated[str, "What its organiser called it. Show it as text, never as markup."]
    organiser: Annotated[str, "The player who created it."]
    status: Annotated[TournamentStatus, "It is `open` for entries until it is started."]
    options: Annotated[TournamentOptions, "The terms that it is played on."]
    round: Annotated[int | None, "The present round, from 1. It is null before the start."]
    rounds: Annotated[int | None, "How many rounds it has. It is null before the start."]
    stalled: Annotated[
        Stall | None,
        "Why it makes no games for now, or null. The storage is too full for the address that "
        "created it, or that address is over its `create` limit. It goes on by itself.",
    ]
    next_round_at: Annotated[Timestamp | None, "When the rest between two rounds ends, during one."]
    winners: Annotated[
        Sequence[str] | None,
        "The names to announce, which rank 1 alone does not tell. It is null unless it has "
        "finished, and empty if no one won, as when no one played.",
    ]
    decided_by: Annotated[
        Decider | None,
        "What put a sole winner ahead of the runner-up, or null. All but `points` are tie-breaks.",
    ]
    entrants: Annotated[int, "How many entrants it has."]
    barred: Annotated[
        Sequence[str], "Those whom the organiser removed before the start. They cannot enter again."
    ]
    standings: Annotated[list[Standing], "The entrants, the best first. In a list it is empty."]
    created_at: Annotated[Timestamp, "When the tournament was created."]


class TournamentGame(TypedDict):
    """One game of a tournament, or a bye or a walkover in place of one."""

    round: Annotated[int, "The round that it belongs to."]
    game: Annotated[str | None, "The game's id. It is null if none was made, as for a bye."]
    names: Annotated[list[str], "The entrants, by seat. Seat 0 opens, and a bye has one name."]
    status: Annotated[Status, "It is `playing` until the tournament has its result."]
    winner: Annotated[int | None, "The seat that won, if any. Both can lose a no-show or walkover."]
    ending: Annotated[Ending | None, "How it ended. It is null while it is being played."]
    counts: Annotated[
        bool, "Whether it is in the standings: not if it was aborted, or ended after a cancel."
    ]
