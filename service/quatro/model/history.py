"""Rebuilds a game as it was at an earlier version.

This follows the log's events and does not play the moves again, so no change to the rules can alter
a stored game's past.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from quatro.model.events import (
    Joined,
    Left,
    LogEntry,
    RematchDeclined,
    RematchOffered,
    TimedTurnStarted,
)
from quatro.model.game import Game
from quatro.model.header import Seat
from quatro.model.rounds import RoundResults
from quatro.rules import ACTION, EMPTY, TILES, Board, Draws, Event, Match, Result, Round, Tile
from quatro.rules.events import (
    Drew,
    Finished,
    HandChanged,
    Placed,
    RoundEnded,
    RoundStarted,
    Swapped,
    TurnStarted,
)


class PositionTracker:
    """The board, the hands and the turn, as the events applied so far leave them."""

    def __init__(self, players: int) -> None:
        self.round = 0  # The round's number, which is 0 before the game starts.
        self.board = EMPTY
        self.hands: list[list[Tile]] = [[] for _ in range(players)]
        self.turn = 0
        self.out: frozenset[int] = frozenset()
        self.owes_swap = False
        self.last_drop: tuple[int, int] | None = None  # The cell that the last tile is now in.
        self.last_swap: list[int] = []

    def apply(self, event: Event) -> None:
        """Update the position with the next event of the log."""
        match event:
            case Drew():
                self.hands[event.seat] += [tile for tile in event.tiles if tile is not None]
            case TurnStarted():
                self.turn = event.seat
            case Placed():
                self.hands[event.seat].remove(event.tile)
                self.board = self.board.place(event.tile, event.column)
                self.owes_swap = ACTION[event.tile] == "swap"
                self.last_drop, self.last_swap = (event.column, event.row), []
            case Swapped():
                self._swap(*event.columns)
            case HandChanged():
                hand = self.hands[event.seat]
                self.hands[event.seat] = [tile for tile in hand if tile not in event.tiles]
            case Left() if self.round:
                self.out |= {event.seat}
                self.hands[event.seat] = []
                self.owes_swap &= event.seat != self.turn
            case RoundStarted():
                self.round, self.board = event.number, Board.from_columns(event.board)
                self.hands = [[] for _ in self.hands]
                self.owes_swap, self.last_drop, self.last_swap = False, None, []

    def to_round(self) -> Round:
        """Return the position as a Round, only to be looked at: its draws are not the game's."""
        held = [tile for hand in self.hands for tile in hand]
        return Round(
            board=self.board,
            hands=self.hands,
            bag=sorted(set(TILES).difference(self.board.tiles(), held)),
            turn=self.turn,
            chance=Draws(""),
            out=self.out,
            owes_swap=self.owes_swap,
        )

    def _swap(self, left: int, right: int) -> None:
        """Exchange two columns, and move the mark of the last drop along with its column."""
        self.board, self.owes_swap = self.board.swap(left, right), False
        self.last_swap = [left, right]
        if self.last_drop:
            column, row = self.last_drop
            self.last_drop = ({left: right, right: left}.get(column, column), row)


def position_at(
    players: int, log: Iterable[LogEntry], *, version: int, end_of_round: int | None = None
) -> PositionTracker:
    """Return the position at `version`, or at the end of round `end_of_round` if that is sooner.

    `log` starts at version 1. A version alone cannot name the end of a round, because the version
    that ends one round may begin the next too.
    """
    position = PositionTracker(players)
    for entry in islice(log, version):
        for event in entry.events:
            position.apply(event)
            if isinstance(event, RoundEnded) and position.round == end_of_round:
                return position
    return position


class GameAtVersion(NamedTuple):
    """A game as it was at an earlier version."""

    game: Game  # This is only to be shown, and cannot be played on.
    unchanged_seats: set[int]  # The seats that already had their current occupants.


def game_at_version(game: Game, version: int, log: Iterable[LogEntry]) -> GameAtVersion:
    """Rebuild the game as it was at `version`, and find which seats have kept their occupants.

    `log` starts at version 1. It is read no further than is needed.
    """
    rebuilder = _GameRebuilder(game)
    changed_seats: set[int] = set()
    for entry in log:
        if entry.version <= version:
            rebuilder.apply(entry)
        elif rebuilder.position.round or any(
            isinstance(event, RoundStarted) for event in entry.events
        ):
            changed_seats |= {event.seat for event in entry.events if isinstance(event, Joined)}
            break
        else:
            changed_seats |= {
                event.seat for event in entry.events if isinstance(event, Joined | Left)
            }
    unchanged_seats = rebuilder.names.keys() - changed_seats
    return GameAtVersion(
        game=rebuilder.build_game(unchanged_seats), unchanged_seats=unchanged_seats
    )


class _GameRebuilder:
    """Rebuilds a past game from its log: the position, and the seats, scores, clock and result."""

    def __init__(self, current: Game) -> None:
        """Start before version 1. `current` is the game as it is now, which supplies the header."""
        self._current = current
        self.position = PositionTracker(current.header.options.players)
        self.names: dict[int, str] = {}
        self._last_entry = LogEntry(version=0, at=0, events=())
        self._scores = [0] * current.header.options.players
        self._rounds = RoundResults()
        self._deadline: int | None = None
        self._result: Result | None = None
        self._rematch: str | None = None

    def apply(self, entry: LogEntry) -> None:
        """Update the rebuilt game with the events of the next version."""
        self._last_entry = entry
        for event in entry.events:
            self.position.apply(event)
            match event:
                case TimedTurnStarted():
                    self._deadline = event.deadline
                case Joined():
                    self.names[event.seat] = event.name
                case Left() if not self.position.round:
                    del self.names[event.seat]
                case RoundEnded():
                    self._rounds = self._rounds.with_round(event)
                    if event.winner is not None:
                        self._scores[event.winner] += event.points
                case Finished():
                    self._result, self._deadline = event.result, None
                case RematchOffered():
                    self._rematch = event.game
                case RematchDeclined():
                    self._rematch = None

    def build_game(self, unchanged_seats: set[int]) -> Game:
        """Return the game as the entries applied so far leave it.

        Only the seats in `unchanged_seats` get their current occupant's details.
        """
        current = self._current.header
        # The log has only the name of someone who left before the start.
        others = {number: Seat(name=name) for number, name in self.names.items()}
        seats = tuple(
            seat if number in unchanged_seats else others.get(number)
            for number, seat in enumerate(current.seats)
        )
        header = replace(current, seats=seats, rematch=self._rematch).with_bots_from_seats()
        match = Match(
            options=header.match_options,
            round=self.position.to_round(),
            opener=header.opener or 0,
            scores=self._scores,
            round_number=self.position.round,
            result=self._result,
        )
        return Game(
            id=self._current.id,
            header=header,
            version=self._last_entry.version,
            updated_at=self._last_entry.at,
            match=match if self.position.round else None,
            abandoned=bool(self._result and not self.position.round),
            deadline=self._deadline,
            rounds=self._rounds,
        )
