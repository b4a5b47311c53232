"""Every whole turn that a hand allows, and what each leaves for the next player."""

from collections.abc import Iterator, Sequence
from math import comb
from typing import NamedTuple

from quatro.bots.threats import tile_set, to_position, winning_tiles
from quatro.rules import ACTION, PLACES, SWAPS, Board, Move, Place, Sight, Swap, Tile


class Turn(NamedTuple):
    place: Place | None  # None when only its swap is left to choose
    swap: Swap | None
    board: Board
    wins: bool

    @property
    def first_move(self) -> Move:
        move = self.place or self.swap
        assert move
        return move

    @property
    def takes_two(self) -> bool:
        return self.place is not None and ACTION[self.place.tile] == "minus_two"


def legal_turns(board: Board, hand: Sequence[Tile], owes_swap: bool = False) -> Iterator[Turn]:
    if owes_swap:
        yield from _with_swaps(None, board)
        return
    for tile in hand:
        for column in board.legal_columns(tile):
            place, after = PLACES[tile][column], board.place(tile, column)
            if (wins := after.has_line()) or ACTION[tile] != "swap":
                yield Turn(place, None, after, wins)
            else:
                yield from _with_swaps(place, after)


def turns_in(sight: Sight) -> list[Turn]:
    return list(legal_turns(sight.board, sight.hand, sight.owes_swap))


def _with_swaps(place: Place | None, board: Board) -> Iterator[Turn]:
    for swap in SWAPS:
        after = board.swap(swap.left, swap.right)
        yield Turn(place, swap, after, after.has_line())


class Risk:
    """The chance that so many tiles, out of the unseen ones, hold an immediate win."""

    def __init__(self, unseen: Sequence[Tile], next_holds: int) -> None:
        self._unseen = tile_set(unseen)
        self._count = len(unseen)
        self._holds = min(next_holds, len(unseen))

    def after(self, turn: Turn) -> float:
        if turn.wins:
            return 0.0
        winners = (winning_tiles(to_position(turn.board)) & self._unseen).bit_count()
        holds = min(self._holds, 1) if turn.takes_two else self._holds
        return 1 - comb(self._count - winners, holds) / comb(self._count, holds)
