"""A game as it was at an earlier version.

It follows the log's events and does not play the moves again, so no change to the rules can alter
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


class Position:
    """The tiles and the turn, as the events so far leave them."""

    def __init__(self, players: int) -> None:
        self.round = 0
        self.board = EMPTY
        self.hands: list[list[Tile]] = [[] for _ in range(players)]
        self.turn = 0
        self.out: frozenset[int] = frozenset()
        self.owes_swap = False
        self.last_drop: tuple[int, int] | None = None  # where that tile is now
        self.last_swap: list[int] = []

    def follow(self, event: Event) -> None:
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

    def state(self) -> Round:
        """Only to look at: its draws are not the game's."""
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
        self.board, self.owes_swap = self.board.swap(left, right), False
        self.last_swap = [left, right]
        if self.last_drop:
            column, row = self.last_drop
            self.last_drop = ({left: right, right: left}.get(column, column), row)


def position_at(
    players: int, log: Iterable[LogEntry], *, version: int, end_of_round: int | None = None
) -> Position:
    """At whichever comes first. The version that ends a round may begin the next one too."""
    position = Position(players)
    for entry in islice(log, version):
        for event in entry.events:
            position.follow(event)
            if isinstance(event, RoundEnded) and position.round == end_of_round:
                return position
    return position


class Past(NamedTuple):
    game: Game  # only to show
    unchanged_seats: set[int]  # the seats that already had their present occupants


def game_at_version(game: Game, version: int, log: Iterable[LogEntry]) -> Past:
    """`log` starts at version 1. It is read no further than is needed."""
    story = _Story(game)
    changed_hands: set[int] = set()
    for entry in log:
        if entry.version <= version:
            story.follow(entry)
        elif story.position.round or any(isinstance(e, RoundStarted) for e in entry.events):
            changed_hands |= {e.seat for e in entry.events if isinstance(e, Joined)}
            break
        else:
            changed_hands |= {e.seat for e in entry.events if isinstance(e, Joined | Left)}
    seated = story.names.keys() - changed_hands
    return Past(game=story.game(seated), unchanged_seats=seated)


class _Story:
    """What a game has besides its position."""

    def __init__(self, present: Game) -> None:
        self._present = present
        self.position = Position(present.header.options.players)
        self.names: dict[int, str] = {}
        self._last = LogEntry(version=0, at=0, events=())
        self._scores = [0] * present.header.options.players
        self._rounds = RoundResults()
        self._deadline: int | None = None
        self._result: Result | None = None
        self._rematch: str | None = None

    def follow(self, entry: LogEntry) -> None:
        self._last = entry
        for event in entry.events:
            self.position.follow(event)
            match event:
                case TimedTurnStarted():
                    self._deadline = event.deadline
                case Joined():
                    self.names[event.seat] = event.name
                case Left() if not self.position.round:
                    del self.names[event.seat]
                case RoundEnded():
                    self._rounds = self._rounds.after(event)
                    if event.winner is not None:
                        self._scores[event.winner] += event.points
                case Finished():
                    self._result, self._deadline = event.result, None
                case RematchOffered():
                    self._rematch = event.game
                case RematchDeclined():
                    self._rematch = None

    def game(self, seated: set[int]) -> Game:
        present = self._present.header
        # Of someone who left before the start, the log has only the name.
        others = {number: Seat(name=name) for number, name in self.names.items()}
        seats = tuple(
            seat if number in seated else others.get(number)
            for number, seat in enumerate(present.seats)
        )
        header = replace(present, seats=seats, rematch=self._rematch).with_bots_from_seats()
        match = Match(
            options=header.match_options,
            round=self.position.state(),
            opener=header.opener or 0,
            scores=self._scores,
            round_number=self.position.round,
            result=self._result,
        )
        return Game(
            id=self._present.id,
            header=header,
            version=self._last.version,
            updated_at=self._last.at,
            match=match if self.position.round else None,
            abandoned=bool(self._result and not self.position.round),
            deadline=self._deadline,
            rounds=self._rounds,
        )
