"""Encodes moves as action numbers, and what a seat can see as a vector of zeros and ones.

The environment and a Game from the API share this encoding. An observation is made from a Sight
alone, so no hidden tile can show in it.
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

_SWAPS_START = MOVES.index(SWAPS[0])
_EXCHANGES_START = MOVES.index(EXCHANGES[0])


Bits: TypeAlias = NDArray[np.int8]

MAX_SEATS = 4

_NUMBERS = sorted(set(NUMBER))
_BITS_PER_CELL = len(COLORS) + len(_NUMBERS) + len(ACTIONS)
_BITS_PER_SEAT = 2 + HAND_SIZE

_HAND_START = COLUMNS * ROWS * _BITS_PER_CELL
_UNSEEN_START = _HAND_START + len(TILES)
_SEATS_START = _UNSEEN_START + len(TILES)
_OWES_SWAP_INDEX = _SEATS_START + MAX_SEATS * _BITS_PER_SEAT
OBSERVATION_SIZE = _OWES_SWAP_INDEX + 1


class Observation(TypedDict):
    """What an agent observes: the encoded position, and a mask with a 1 for each legal action."""

    observation: Bits
    action_mask: Bits


class Parts(NamedTuple):
    """The named sections of an `observation` vector."""

    board: Bits  # The axes are column, row, and then 4 colours, 6 numbers and 3 actions.
    hand: Bits  # This has one bit for each tile.
    unseen: Bits  # This has one bit for each tile.
    # The observer comes first, and then its rivals. The bits of a seat say that it is present, that
    # it is to move, and that it holds at least 1, 2 and 3 tiles.
    seats: Bits
    owes_swap: Bits


def action_to_move(action: SupportsIndex) -> Move:
    """Return the move that an action number stands for.

    Raises TypeError if the action is not a whole number, and ValueError if it is out of range.
    """
    number = operator.index(action)
    if not 0 <= number < len(MOVES):
        raise ValueError(f"An action is a whole number from 0 to {len(MOVES) - 1}, not {number}")
    return MOVES[number]


def _action_mask(sight: Sight, over: bool) -> NDArray[np.int8]:
    """Return the action mask, which is all zeros out of turn or once the round is over."""
    mask = bytearray(len(MOVES))
    if not over and sight.turn == sight.seat:
        for action in _legal_actions(sight):
            mask[action] = 1
    return np.frombuffer(mask, np.int8)


def _legal_actions(sight: Sight) -> Iterable[int]:
    """Return the action numbers of the seat's legal moves.

    This repeats the rules' `legal_moves`, because hashing each move to look up its number is
    slower.
    """
    if sight.owes_swap:
        return range(_SWAPS_START, _EXCHANGES_START)
    places = [
        COLUMNS * tile + column for tile in sight.hand for column in sight.board.legal_columns(tile)
    ]
    return places or [_EXCHANGES_START + tile for tile in sight.hand]


def unpack(vector: Bits) -> Parts:
    """Split an `observation` vector, or a batch of them, into its named parts.

    The parts are NumPy views of the vector, and not copies.
    """
    batch = vector.shape[:-1]
    return Parts(
        board=vector[..., :_HAND_START].reshape(*batch, COLUMNS, ROWS, _BITS_PER_CELL),
        hand=vector[..., _HAND_START:_UNSEEN_START],
        unseen=vector[..., _UNSEEN_START:_SEATS_START],
        seats=vector[..., _SEATS_START:_OWES_SWAP_INDEX].reshape(*batch, MAX_SEATS, _BITS_PER_SEAT),
        owes_swap=vector[..., _OWES_SWAP_INDEX],
    )


def encode(sight: Sight, over: bool) -> Observation:
    """Return the observation and action mask for what a seat can see.

    Once the round is `over`, it is nobody's turn. The arrays are new, so the caller may change
    them.
    """
    hand, unseen = bytearray(len(TILES)), bytearray(b"\1" * len(TILES))
    for tile in sight.hand:
        hand[tile], unseen[tile] = 1, 0
    for tile in sight.board.tiles():
        unseen[tile] = 0
    # Joining bytes costs far less than the many small NumPy calls that would do the same.
    vector = bytearray().join(map(_encode_column, sight.board.columns))
    vector += hand + unseen
    vector += _encode_seats(sight.seat, None if over else sight.turn, sight.hand_sizes, sight.out)
    vector.append(not over and sight.owes_swap)
    return {"observation": np.frombuffer(vector, np.int8), "action_mask": _action_mask(sight, over)}


@lru_cache(maxsize=len(TILES))
def _encode_cell(tile: Tile) -> bytes:
    """Return the one-hot bits of a tile's colour, number and action."""
    colors = [COLOR[tile] == color for color in COLORS]
    numbers = [NUMBER[tile] == number for number in _NUMBERS]
    actions = [ACTION[tile] == action for action in ACTIONS]
    return bytes(colors + numbers + actions)


@lru_cache(maxsize=8192)
def _encode_column(stack: bytes) -> bytes:
    """Return the bits of a column's cells from the bottom up, with zeros for the empty cells."""
    return b"".join(map(_encode_cell, stack)).ljust(ROWS * _BITS_PER_CELL, b"\0")


@lru_cache(maxsize=4096)
def _encode_seats(
    observer: int, turn: int | None, sizes: tuple[int, ...], out: frozenset[int]
) -> bytes:
    """Return the bits of the seats: the observer's, then its remaining rivals' in turn order."""
    after = [*range(observer + 1, len(sizes)), *range(observer)]
    bits = []
    for seat in [observer, *(rival for rival in after if rival not in out)]:
        bits += [True, seat == turn, *(sizes[seat] > count for count in range(HAND_SIZE))]
    return bytes(bits).ljust(MAX_SEATS * _BITS_PER_SEAT, b"\0")


def observe(game: Mapping[str, Any] | SupportsModelDump) -> Observation:
    """Return the observation that the environment would give the seat that sees this Game.

    The Game is the SDK's model or parsed JSON. Raises ValueError if the game has not begun, or is a
    spectator's view.
    """
    view = as_mapping(game)
    if view["you"] is None or view["round"] is None:
        raise ValueError("This needs a game that has begun, as one of its seats sees it")
    over = view["status"] != "playing"
    if over:
        # Sight.of takes only a game in play, but a learner wants its last observation too.
        view = {**view, "status": "playing", "turn": view["you"]}
    return encode(Sight.of(view), over)


def move(game: Mapping[str, Any] | SupportsModelDump, action: SupportsIndex) -> Move:
    """Return the move for an action number, for a bot's `choose` to return.

    Raises ValueError if the action is not legal in this Game, which is when its mask is 0.
    """
    chosen = action_to_move(action)
    legal = [parse_move(entry) for entry in as_mapping(game)["legal_moves"]]
    if chosen not in legal:
        why = "its action_mask is 0" if legal else "it is not your turn"
        raise ValueError(f"Action {action} ({chosen!r}) is not legal: {why}")
    return chosen
