"""A Sight as a vector of zeros and ones. It is the only input, so no hidden tile can show."""

from functools import lru_cache
from typing import NamedTuple, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from quatro.env.actions import mask_of
from quatro.rules import ACTION, COLOR, COLUMNS, HAND_SIZE, NUMBER, ROWS, TILES, Sight, Tile
from quatro.rules.tiles import ACTIONS, COLORS

Bits: TypeAlias = NDArray[np.int8]

MOST_SEATS = 4

_NUMBERS = sorted(set(NUMBER))
_PER_CELL = len(COLORS) + len(_NUMBERS) + len(ACTIONS)
_PER_SEAT = 2 + HAND_SIZE

_HAND_AT = COLUMNS * ROWS * _PER_CELL
_UNSEEN_AT = _HAND_AT + len(TILES)
_SEATS_AT = _UNSEEN_AT + len(TILES)
_OWES_SWAP_AT = _SEATS_AT + MOST_SEATS * _PER_SEAT
SIZE = _OWES_SWAP_AT + 1


class Observation(TypedDict):
    observation: Bits
    action_mask: Bits


class Parts(NamedTuple):
    board: Bits  # column, row, and then 4 colours, 6 numbers and 3 actions
    hand: Bits  # by tile
    unseen: Bits  # by tile
    seats: Bits  # the observer and then its rivals: present, to move, holds at least 1, 2 and 3
    owes_swap: Bits


def unpack(vector: Bits) -> Parts:
    """Views of an `observation` vector, or of a batch of them."""
    batch = vector.shape[:-1]
    return Parts(
        board=vector[..., :_HAND_AT].reshape(*batch, COLUMNS, ROWS, _PER_CELL),
        hand=vector[..., _HAND_AT:_UNSEEN_AT],
        unseen=vector[..., _UNSEEN_AT:_SEATS_AT],
        seats=vector[..., _SEATS_AT:_OWES_SWAP_AT].reshape(*batch, MOST_SEATS, _PER_SEAT),
        owes_swap=vector[..., _OWES_SWAP_AT],
    )


def encode(sight: Sight, over: bool) -> Observation:
    """Once the round is `over`, it is nobody's turn. The arrays are the caller's to change."""
    hand, unseen = bytearray(len(TILES)), bytearray(b"\1" * len(TILES))
    for tile in sight.hand:
        hand[tile], unseen[tile] = 1, 0
    for tile in sight.board.tiles():
        unseen[tile] = 0
    # Joining bytes costs far less than the many small NumPy calls that would do the same.
    vector = bytearray().join(map(_column, sight.board.columns))
    vector += hand + unseen
    vector += _seats(sight.seat, None if over else sight.turn, sight.sizes, sight.out)
    vector.append(not over and sight.owes_swap)
    return {"observation": np.frombuffer(vector, np.int8), "action_mask": mask_of(sight, over)}


@lru_cache(maxsize=len(TILES))
def _cell(tile: Tile) -> bytes:
    colors = [COLOR[tile] == color for color in COLORS]
    numbers = [NUMBER[tile] == number for number in _NUMBERS]
    actions = [ACTION[tile] == action for action in ACTIONS]
    return bytes(colors + numbers + actions)


@lru_cache(maxsize=8192)
def _column(stack: bytes) -> bytes:
    return b"".join(map(_cell, stack)).ljust(ROWS * _PER_CELL, b"\0")


@lru_cache(maxsize=4096)
def _seats(observer: int, turn: int | None, sizes: tuple[int, ...], out: frozenset[int]) -> bytes:
    after = [*range(observer + 1, len(sizes)), *range(observer)]
    bits = []
    for seat in [observer, *(rival for rival in after if rival not in out)]:
        bits += [True, seat == turn, *(sizes[seat] > count for count in range(HAND_SIZE))]
    return bytes(bits).ljust(MOST_SEATS * _PER_SEAT, b"\0")
