"""One round, from the deal until someone makes a line or the round is drawn."""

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
    does_not_fit_error,
    legal_moves,
    must_place_error,
    no_swap_owed_error,
    not_in_hand_error,
    parse_move,
    swap_owed_error,
)
from quatro.rules.tiles import ACTION, TILES, Tile

HAND_SIZE = 3
MAX_TURNS = 500

Phase: TypeAlias = Literal["place", "swap", "exchange"]


@dataclass(slots=True, repr=False)
class Round:
    """The whole state of a round, secrets included.

    `play` changes the state in place, so try moves out on a `copy`.
    """

    board: Board
    hands: list[list[Tile]]
    bag: list[Tile]  # It is kept sorted, because a draw picks by index.
    turn: int  # The seat to move.
    chance: Chance
    out: frozenset[int] = frozenset()
    # These are drawn before any from the bag.
    setup_draws: list[Tile] = field(default_factory=list)
    owes_swap: bool = False  # The mover has placed a swap tile, and has yet to swap.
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
        """Start a round in which seat `opener` moves first.

        Each seat that is not in `out` draws three tiles, unless `setup` gives the hands.
        """
        state = Round(
            board=EMPTY,
            hands=[[] for _ in range(players)],
            bag=list(TILES),
            turn=opener,
            chance=chance,
            out=out,
        )
        if setup:
            state.board = setup.board
            state.bag = sorted(set(TILES).difference(setup.tiles()))
            state.setup_draws = list(setup.draws)
            state.hands = [list(hand) for hand in setup.hands]
            state.events += [
                Drew(seat=seat, tiles=list(hand)) for seat, hand in enumerate(setup.hands)
            ]
        else:
            for seat in state.active_seats():
                state._draw(seat, HAND_SIZE)
        state.events.append(TurnStarted(seat=opener))
        return state

    def copy(self) -> Round:
        """Return an independent copy, without the events. The source of chance is shared."""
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
        """Return the kind of move that the seat to move must make."""
        if self.owes_swap:
            return "swap"
        return "place" if self.board.can_place_any(self.hands[self.turn]) else "exchange"

    @property
    def bag_size(self) -> int:
        """Return how many tiles are left to draw, including those that a setup has put first."""
        return len(self.bag) + len(self.setup_draws)

    def active_seats(self) -> list[int]:
        """Return the seats that have not left or run out of time."""
        return [seat for seat in range(len(self.hands)) if seat not in self.out]

    def next_seat(self, seat: int) -> int:
        """Return the seat that plays after `seat`, skipping any that are out."""
        seat = (seat + 1) % len(self.hands)
        return self.next_seat(seat) if seat in self.out else seat

    def legal_moves(self) -> list[Move]:
        """Return the moves of the seat whose turn it is. There are none once the round is over."""
        return [] if self.over else legal_moves(self.board, self.hands[self.turn], self.owes_swap)

    def play(self, move: Move | ApiMove) -> None:
        """Make a move for the seat whose turn it is, or raise IllegalMove and change nothing."""
        if self.over:
            raise IllegalMove("game_over", "The round is over")
        if not isinstance(move, Move):
            move = parse_move(move)
        if isinstance(move, Swap):
            self._swap(move)
        elif self.owes_swap:
            raise swap_owed_error()
        elif move.tile not in self.hands[self.turn]:
            raise not_in_hand_error(move.tile, self.hands[self.turn])
        elif isinstance(move, Place):
            self._place(move)
        else:
            self._exchange(move)

    def put_out(self, seat: int) -> None:
        """Take a seat out of play, and return its hand to the bag.

        If it was that seat's turn, the caller must then call `end_turn`.
        """
        if seat not in range(len(self.hands)):
            raise ValueError(f"The seats are 0 to {len(self.hands) - 1}, not {seat!r:.20}")
        self.out |= {seat}
        self.bag = sorted(self.bag + self.hands[seat])
        self.hands[seat] = []

    def end_turn(self) -> None:
        """Refill the mover's hand and pass the turn on, or end the round as a draw.

        The round is drawn when no tile off the board can be placed, or after `MAX_TURNS`. A seat
        with an empty hand makes no move, so its turn ends here too.
        """
        self.owes_swap = False
        while True:
            if self.turn not in self.out:
                self._draw(self.turn, HAND_SIZE - len(self.hands[self.turn]))
            self.turns_played += 1
            unplaced = chain(self.bag, self.setup_draws, *self.hands)
            if self.turns_played >= MAX_TURNS or not self.board.can_place_any(unplaced):
                self.over = True
                return
            self.turn = self.next_seat(self.turn)
            if self.hands[self.turn]:
                self.events.append(TurnStarted(seat=self.turn))
                return

    def _place(self, move: Place) -> None:
        """Drop the mover's tile into its column, and then win, await a swap or end the turn.

        A push or a minus two takes effect here. Raise IllegalMove if the tile does not fit.
        """
        tile, column, hand = move.tile, move.column, self.hands[self.turn]
        if column not in self.board.legal_columns(tile):
            raise does_not_fit_error(self.board, hand, tile, column)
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
                self._apply_minus_two(self.next_seat(self.turn))
            self.end_turn()

    def _swap(self, move: Swap) -> None:
        """Exchange two columns, and then win or end the turn. Raise IllegalMove if not allowed."""
        if not self.owes_swap:
            raise no_swap_owed_error(self.phase)
        if not 0 <= move.left < move.right < len(self.board.columns):
            raise ImpossibleMove("A swap names two different columns, the lower first")
        self.board = self.board.swap(move.left, move.right)
        self.events.append(Swapped(seat=self.turn, columns=[move.left, move.right]))
        if self.board.has_line():
            self._win()
        else:
            self.end_turn()

    def _exchange(self, move: Exchange) -> None:
        """Put the mover's tile into the bag and draw one. The turn ends unless the new tile fits.

        Raise IllegalMove if the mover could have placed a tile.
        """
        hand = self.hands[self.turn]
        if self.board.can_place_any(hand):
            raise must_place_error(self.board, hand)
        hand.remove(move.tile)
        insort(self.bag, move.tile)
        self.events.append(Exchanged(seat=self.turn, tiles=[move.tile]))
        self._draw(self.turn, 1)
        if not self.board.can_place_any(hand):
            self.end_turn()

    def _win(self) -> None:
        """End the round, with the mover as its winner."""
        self.over, self.winner, self.owes_swap = True, self.turn, False

    def _apply_minus_two(self, seat: int) -> None:
        """Move two random tiles from a seat's hand into the bag, but never its last tile."""
        hand = self.hands[seat]
        taken = [hand.pop(self.chance(len(hand))) for _ in range(min(2, len(hand) - 1))]
        if taken:
            self.bag = sorted(self.bag + taken)
            self.events.append(Taken(seat=seat, tiles=taken))

    def _draw(self, seat: int, count: int) -> None:
        """Draw up to `count` tiles into a seat's hand: a setup's draws first, then at random."""
        bag, drawn = self.bag, []
        for _ in range(count):
            if self.setup_draws:
                drawn.append(self.setup_draws.pop(0))
            elif bag:
                drawn.append(bag.pop(self.chance(len(bag))))
        if drawn:
            self.hands[seat] += drawn
            self.events.append(Drew(seat=seat, tiles=drawn))
