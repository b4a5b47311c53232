"""Lists every whole turn that a hand allows, and estimates the risk that each one leaves."""

from collections.abc import Iterator, Sequence
from math import comb
from typing import NamedTuple

from quatro.bots.threats import tile_set, to_position, winning_tiles
from quatro.rules import ACTION, PLACES, SWAPS, Board, Move, Place, Sight, Swap, Tile


class Turn(NamedTuple):
    """A whole turn: a drop and any swap after it, the board that results, and whether it wins."""

    place: Place | None  # This is None when only the swap is left to choose.
    swap: Swap | None
    board: Board
    wins: bool

    @property
    def first_move(self) -> Move:
        """Return the move to make first: the drop, or the swap if only that is left."""
        move = self.place or self.swap
        assert move
        return move

    @property
    def plays_minus_two(self) -> bool:
        """Return True if the turn places a minus-two tile."""
        return self.place is not None and ACTION[self.place.tile] == "minus_two"


def legal_turns(board: Board, hand: Sequence[Tile], owes_swap: bool = False) -> Iterator[Turn]:
    """Yield every whole turn that a hand allows, or nothing if the hand must exchange.

    A swap tile gives a turn for each of the 21 swaps, unless its drop has already won.
    """
    if owes_swap:
        yield from _turns_with_each_swap(None, board)
        return
    for tile in hand:
        for column in board.legal_columns(tile):
            place, after = PLACES[tile][column], board.place(tile, column)
            if (wins := after.has_line()) or ACTION[tile] != "swap":
                yield Turn(place, None, after, wins)
            else:
                yield from _turns_with_each_swap(place, after)


def legal_turns_for(sight: Sight) -> list[Turn]:
    """Return every whole turn that the sight's own hand allows on its board."""
    return list(legal_turns(sight.board, sight.hand, sight.owes_swap))


def _turns_with_each_swap(place: Place | None, board: Board) -> Iterator[Turn]:
    """Yield a turn for each of the 21 swaps of `board`, which already includes the drop."""
    for swap in SWAPS:
        after = board.swap(swap.left, swap.right)
        yield Turn(place, swap, after, after.has_line())


class RiskEstimator:
    """Estimates the chance that the next player can win at once.

    Their hand is taken to be `next_hand_size` tiles, drawn at random from the unseen ones.
    """

    def __init__(self, unseen: Sequence[Tile], next_hand_size: int) -> None:
        self._unseen = tile_set(unseen)
        self._unseen_count = len(unseen)
        self._next_hand_size = min(next_hand_size, len(unseen))

    def risk_after(self, turn: Turn) -> float:
        """Return the chance, 0 to 1, that the next player holds a winning tile after this turn."""
        if turn.wins:
            return 0.0
        winners = (winning_tiles(to_position(turn.board)) & self._unseen).bit_count()
        hand_size = min(self._next_hand_size, 1) if turn.plays_minus_two else self._next_hand_size
        return 1 - comb(self._unseen_count - winners, hand_size) / comb(
            self._unseen_count, hand_size
        )
