"""One round, from the deal to a line or a draw."""

from __future__ import annotations

from bisect import insort
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, TypeAlias

from quatro.rules.board import EMPTY, Board
from quatro.rules.deal import Chance, Setup
from quatro.rules.events import Drew, Event, Exchanged, Placed, Swapped, Taken, TurnStarted
from quatro.rules.moves import (
    ApiMove,
    Exchange,
    IllegalMove,
    ImpossibleMove,
    Move,
    Place,
    Swap,
    does_not_fit,
    legal_moves,
    must_place,
    no_swap_owed,
    not_in_hand,
    parse_move,
    swap_owed,
)
from quatro.rules.tiles import ACTION, TILES, Tile

HAND_SIZE = 3
MAX_TURNS = 500

Phase: TypeAlias = Literal["place", "swap", "exchange"]


@dataclass(slots=True, repr=False)
class Round:
    """The whole state of a round. `play` changes it in place; search on a `copy`."""

    board: Board
    hands: list[list[Tile]]
    bag: list[Tile]  # sorted, because a draw picks by index
    turn: int
    chance: Chance
    out: frozenset[int] = frozenset()
    setup_draws: list[Tile] = field(default_factory=list)  # a setup's draws, which come out first
    owes_swap: bool = False
    turns_played: int = 0
    over: bool = False
    winner: int | None = None
    events: list[Event] = field(default_factory=list)

    @staticmethod
    def deal(
        players: int,
        opener: int,
        chance: Chance,
        out: frozenset[int] = frozenset(),
        setup: Setup | None = None,
    ) -> Round:
        new = Round(
            board=EMPTY,
            hands=[[] for _ in range(players)],
            bag=list(TILES),
            turn=opener,
            chance=chance,
            out=out,
        )
        if setup:
            new.board = setup.board
            new.bag = sorted(set(TILES).difference(setup.tiles()))
            new.setup_draws = list(setup.draws)
            new.hands = [list(hand) for hand in setup.hands]
            new.events += [
                Drew(seat=seat, tiles=list(hand)) for seat, hand in enumerate(setup.hands)
            ]
        else:
            for seat in new.seats_in():
                new._draw(seat, HAND_SIZE)
        new.events.append(TurnStarted(seat=opener))
        return new

    def copy(self) -> Round:
        """An independent state that shares this one's source of chance."""
        return Round(
            board=self.board,
            hands=[hand[:] for hand in self.hands],
            bag=self.bag[:],
            turn=self.turn,
            chance=self.chance,
            out=self.out,
            setup_draws=self.setup_draws[:],
            owes_swap=self.owes_swap,
            turns_played=self.turns_played,
            over=self.over,
            winner=self.winner,
        )

    @property
    def phase(self) -> Phase:
        if self.owes_swap:
            return "swap"
        return "place" if self.board.takes_any(self.hands[self.turn]) else "exchange"

    @property
    def bag_size(self) -> int:
        return len(self.bag) + len(self.setup_draws)

    def seats_in(self) -> list[int]:
        return [seat for seat in range(len(self.hands)) if seat not in self.out]

    def next_seat(self, seat: int) -> int:
        seat = (seat + 1) % len(self.hands)
        return self.next_seat(seat) if seat in self.out else seat

    def legal_moves(self) -> list[Move]:
        return [] if self.over else legal_moves(self.board, self.hands[self.turn], self.owes_swap)

    def play(self, move: Move | ApiMove) -> None:
        """Make the move for the seat whose turn it is. An IllegalMove changes nothing."""
        if self.over:
            raise IllegalMove("game_over", "The round is over")
        if not isinstance(move, Move):
            move = parse_move(move)
        if isinstance(move, Swap):
            self._swap(move)
        elif self.owes_swap:
            raise swap_owed()
        elif move.tile not in self.hands[self.turn]:
            raise not_in_hand(move.tile, self.hands[self.turn])
        elif isinstance(move, Place):
            self._place(move)
        else:
            self._exchange(move)

    def put_out(self, seat: int) -> None:
        """Return a seat's hand to the bag. If it was their turn, `end_turn` must follow."""
        if seat not in range(len(self.hands)):
            raise ValueError(f"The seats are 0 to {len(self.hands) - 1}, not {seat!r:.20}")
        self.out |= {seat}
        self.bag = sorted(self.bag + self.hands[seat])
        self.hands[seat] = []

    def end_turn(self) -> None:
        self.owes_swap = False
        while True:
            if self.turn not in self.out:
                self._draw(self.turn, HAND_SIZE - len(self.hands[self.turn]))
            self.turns_played += 1
            unplaced = chain(self.bag, self.setup_draws, *self.hands)
            if self.turns_played >= MAX_TURNS or not self.board.takes_any(unplaced):
                self.over = True
                return
            self.turn = self.next_seat(self.turn)
            if self.hands[self.turn]:
                self.events.append(TurnStarted(seat=self.turn))
                return

    def _place(self, move: Place) -> None:
        tile, column, hand = move.tile, move.column, self.hands[self.turn]
        if column not in self.board.legal_columns(tile):
            raise does_not_fit(self.board, hand, tile, column)
        action, stack = ACTION[tile], self.board.columns[column]
        pushed_out = stack[0] if stack and action == "push" else None
        hand.remove(tile)
        self.board = board = self.board.place(tile, column)
        if pushed_out is not None:
            insort(self.bag, pushed_out)
        row = len(board.columns[column]) - 1
        self.events.append(
            Placed(seat=self.turn, tile=tile, column=column, row=row, pushed_out=pushed_out)
        )
        if board.has_line():
            self._win()
        elif action == "swap":
            self.owes_swap = True
        else:
            if action == "minus_two":
                self._take_from(self.next_seat(self.turn))
            self.end_turn()

    def _swap(self, move: Swap) -> None:
        if not self.owes_swap:
            raise no_swap_owed(self.phase)
        if not 0 <= move.left < move.right < len(self.board.columns):
            raise ImpossibleMove("A swap names two different columns, the lower first")
        self.board = self.board.swap(move.left, move.right)
        self.events.append(Swapped(seat=self.turn, columns=[move.left, move.right]))
        if self.board.has_line():
            self._win()
        else:
            self.end_turn()

    def _exchange(self, move: Exchange) -> None:
        hand = self.hands[self.turn]
        if self.board.takes_any(hand):
            raise must_place(self.board, hand)
        hand.remove(move.tile)
        insort(self.bag, move.tile)
        self.events.append(Exchanged(seat=self.turn, tiles=[move.tile]))
        self._draw(self.turn, 1)
        if not self.board.takes_any(hand):
            self.end_turn()

    def _win(self) -> None:
        self.over, self.winner, self.owes_swap = True, self.turn, False

    def _take_from(self, seat: int) -> None:
        hand = self.hands[seat]
        taken = [hand.pop(self.chance(len(hand))) for _ in range(min(2, len(hand) - 1))]
        if taken:
            self.bag = sorted(self.bag + taken)
            self.events.append(Taken(seat=seat, tiles=taken))

    def _draw(self, seat: int, count: int) -> None:
        bag, drawn = self.bag, []
        for _ in range(count):
            if self.setup_draws:
                drawn.append(self.setup_draws.pop(0))
            elif bag:
                drawn.append(bag.pop(self.chance(len(bag))))
        if drawn:
            self.hands[seat] += drawn
            self.events.append(Drew(seat=seat, tiles=drawn))
