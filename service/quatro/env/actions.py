"""Every move has a number, which is the same in every position."""

import operator
from collections.abc import Iterable
from itertools import chain
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from quatro.rules import COLUMNS, EXCHANGES, PLACES, SWAPS, Move, Sight

# Trained policies depend on this order.
MOVES: tuple[Move, ...] = (*chain.from_iterable(PLACES), *SWAPS, *EXCHANGES)

_SWAPS_AT = MOVES.index(SWAPS[0])
_EXCHANGES_AT = MOVES.index(EXCHANGES[0])


def move_of(action: SupportsIndex) -> Move:
    """Raises TypeError if it is not a whole number, and ValueError if it is out of range."""
    number = operator.index(action)
    if not 0 <= number < len(MOVES):
        raise ValueError(f"An action is a whole number from 0 to {len(MOVES) - 1}, not {number}")
    return MOVES[number]


def mask_of(sight: Sight, over: bool) -> NDArray[np.int8]:
    mask = bytearray(len(MOVES))
    if not over and sight.turn == sight.seat:
        for action in _legal_actions(sight):
            mask[action] = 1
    return np.frombuffer(mask, np.int8)


def _legal_actions(sight: Sight) -> Iterable[int]:
    """The rules' `legal_moves` as numbers. Hashing each move to look it up is slower."""
    if sight.owes_swap:
        return range(_SWAPS_AT, _EXCHANGES_AT)
    places = [COLUMNS * tile + column for tile in sight.hand for column in sight.board.fits(tile)]
    return places or [_EXCHANGES_AT + tile for tile in sight.hand]
