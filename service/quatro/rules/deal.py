"""Where the tiles come from: draws that follow from the seed, or a position that was chosen.

Anyone who is shown the seed afterwards can check every draw.
"""

from __future__ import annotations

import hashlib
import hmac
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from quatro.rules.board import COLUMNS, EMPTY, ROWS, Board
from quatro.rules.tiles import Tile, join_words, tile_codes, tile_of

Chance: TypeAlias = Callable[[int], int]
"""Given n, picks a whole number below n. `random.Random().randrange` is one."""


class Draws:
    """HMAC-SHA256 of a counter. The label keeps the key apart from the published commitment."""

    __slots__ = ("_key", "count")

    def __init__(self, seed: str, count: int = 0, label: str = "draws") -> None:
        self._key = hashlib.sha256(f"{label}:{seed}".encode()).digest()
        self.count = count

    def copy(self) -> Draws:
        """It goes on from here by itself."""
        twin = Draws.__new__(Draws)
        twin._key, twin.count = self._key, self.count
        return twin

    def __call__(self, below: int) -> int:
        digest = hmac.digest(self._key, b"%d" % self.count, "sha256")
        self.count += 1
        # 48 bits fit a double, so that JavaScript can check a draw without big integers.
        return int.from_bytes(digest[:6]) % below


def commitment(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


@dataclass(frozen=True, repr=False)
class Setup:
    """A chosen position for the first round."""

    hands: tuple[tuple[Tile, ...], ...]
    board: Board = EMPTY
    draws: tuple[Tile, ...] = ()

    def tiles(self) -> list[Tile]:
        return [*self.board.tiles(), *(tile for hand in self.hands for tile in hand), *self.draws]

    def to_dict(self) -> dict[str, Any]:
        return {
            "hands": [tile_codes(hand) for hand in self.hands],
            "board": [tile_codes(stack) for stack in self.board.columns],
            "draws": tile_codes(self.draws),
        }

    @staticmethod
    def from_dict(position: Mapping[str, Any]) -> Setup:
        """Read tile codes. Raises ValueError for a position that cannot be played."""
        hands = tuple(tuple(map(tile_of, hand)) for hand in position["hands"])
        if not 2 <= len(hands) <= 4 or not all(1 <= len(hand) <= 3 for hand in hands):
            raise ValueError("A setup has 2 to 4 hands of 1 to 3 tiles")
        board = board_from_codes(position.get("board") or [[]] * COLUMNS)
        setup = Setup(hands, board, tuple(map(tile_of, position.get("draws") or ())))
        check_distinct(setup.tiles())
        return setup


def board_from_codes(columns: list[list[str]]) -> Board:
    """A board on which play can go on. Raises ValueError otherwise."""
    if len(columns) != COLUMNS:
        raise ValueError(f"A board has {COLUMNS} columns, not {len(columns)}")
    for index, stack in enumerate(columns):
        if len(stack) > ROWS:
            raise ValueError(f"Column {index} has {len(stack)} tiles, but holds at most {ROWS}")
    board = Board.from_columns(map(tile_of, stack) for stack in columns)
    check_distinct(list(board.tiles()))
    if line := board.line():
        tiles = tile_codes(board.columns[column][row] for column, row in line.cells)
        raise ValueError(f"{join_words(tiles)} already make a line by {line.match}")
    return board


def check_distinct(tiles: list[Tile]) -> None:
    if twice := [tile for tile, count in Counter(tiles).items() if count > 1]:
        raise ValueError(
            f"There is only one of each tile, but {join_words(tile_codes(twice))} came twice"
        )
