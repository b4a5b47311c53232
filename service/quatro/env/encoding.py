"""Moves as numbers and a Sight as zeros and ones, in the environment and for a Game from the API.

A Sight is an observation's only input, so no hidden tile can show.
"""

import operator
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple, SupportsIndex, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from quatro.rules import (
    ACTION,
    COLOR,
    COLUMNS,
    EXCHANGES,
    HAND_SIZE,
    NUMBER,
    PLACES,
    ROWS,
    SWAPS,
    TILES,
    Move,
    Sight,
    Tile,
    parse_move,
)
from quatro.rules.moves import SupportsModelDump, as_mapping
from quatro.rules.tiles import ACTIONS, COLORS

# Trained policies depend on this order.
MOVES: tuple[Move, ...] = (*chain.from_iterable(PLACES), *SWAPS, *EXCHANGES)

_SWAPS_AT = MOVES.index(SWAPS[0])
_EXCHANGES_AT = MOVES.index(EXCHANGES[0])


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


def move_of(action: SupportsIndex) -> Move:
    """Raises TypeError if it is not a whole number, and ValueError if it is out of range."""
    number = operator.index(action)
    if not 0 <= number < len(MOVES):
        raise ValueError(f"An action is a whole number from 0 to {len(MOVES) - 1}, not {number}")
    return MOVES[number]


def _mask_of(sight: Sight, over: bool) -> NDArray[np.int8]:
    mask = bytearray(len(MOVES))
    if not over and sight.turn == sight.seat:
        for action in _legal_actions(sight):
            mask[action] = 1
    return np.frombuffer(mask, np.int8)


def _legal_actions(sight: Sight) -> Iterable[int]:
    """The rules' `legal_moves` as numbers. Hashing each move to look it up is slower."""
    if sight.owes_swap:
        return range(_SWAPS_AT, _EXCHANGES_AT)
    places = [
        COLUMNS * tile + column for tile in sight.hand for column in sight.board.legal_columns(tile)
    ]
    return places or [_EXCHANGES_AT + tile for tile in sight.hand]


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
    vector += _seats(sight.seat, None if over else sight.turn, sight.hand_sizes, sight.out)
    vector.append(not over and sight.owes_swap)
    return {"observation": np.frombuffer(vector, np.int8), "action_mask": _mask_of(sight, over)}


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


def observe(game: Mapping[str, Any] | SupportsModelDump) -> Observation:
    """What the environment would show this seat. The Game is the SDK's model or parsed JSON."""
    view = as_mapping(game)
    if view["you"] is None or view["round"] is None:
        raise ValueError("This needs a game that has begun, as one of its seats sees it")
    over = view["status"] != "playing"
    if over:
        # Sight.of takes only a game in play, but a learner wants its last observation too.
        view = {**view, "status": "playing", "turn": view["you"]}
    return encode(Sight.of(view), over)


def move(game: Mapping[str, Any] | SupportsModelDump, action: SupportsIndex) -> Move:
    """The move for `choose` to return. Raises ValueError if the action's mask is 0."""
    chosen = move_of(action)
    legal = [parse_move(entry) for entry in as_mapping(game)["legal_moves"]]
    if chosen not in legal:
        why = "its action_mask is 0" if legal else "it is not your turn"
        raise ValueError(f"Action {action} ({chosen!r}) is not legal: {why}")
    return chosen
