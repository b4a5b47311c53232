"""Every move has a number, which is the same in every position."""

import operator
from itertools import chain
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from quatro.rules import EXCHANGES, PLACES, SWAPS, Move, Sight
from quatro.rules.moves import legal_moves

# Trained policies depend on this order.
MOVES: tuple[Move, ...] = (*chain.from_iterable(PLACES), *SWAPS, *EXCHANGES)

_ACTION_OF = {move: action for action, move in enumerate(MOVES)}


def move_of(action: SupportsIndex) -> Move:
    """Raises TypeError if it is not a whole number, and ValueError if it is out of range."""
    number = operator.index(action)
    if not 0 <= number < len(MOVES):
        raise ValueError(f"An action is a whole number from 0 to {len(MOVES) - 1}, not {number}")
    return MOVES[number]


def mask_of(sight: Sight, over: bool) -> NDArray[np.int8]:
    mask = bytearray(len(MOVES))
    if not over and sight.turn == sight.seat:
        for move in legal_moves(sight.board, sight.hand, sight.owes_swap):
            mask[_ACTION_OF[move]] = 1
    return np.frombuffer(mask, np.int8)
