"""Where the tiles come from: draws that follow from a seed, or a position that was chosen.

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
"""A source of chance, such as `random.Random().randrange`: given n, it picks a number below n."""


class Draws:
    """A repeatable source of chance, whose numbers follow from a seed.

    Each number comes from the HMAC-SHA256 of `count`, which is how many were drawn before it. The
    label keeps the key apart from the published commitment.
    """

    __slots__ = ("_key", "count")

    def __init__(self, seed: str, count: int = 0, label: str = "draws") -> None:
        self._key = hashlib.sha256(f"{label}:{seed}".encode()).digest()
        self.count = count

    def copy(self) -> Draws:
        """Return a copy that gives the same next numbers, without advancing this one."""
        copy = Draws.__new__(Draws)
        copy._key, copy.count = self._key, self.count
        return copy

    def __call__(self, below: int) -> int:
        """Return the next number, from 0 to `below` - 1."""
        digest = hmac.digest(self._key, b"%d" % self.count, "sha256")
        self.count += 1
        # 48 bits fit a double, so that JavaScript can check a draw without big integers.
        return int.from_bytes(digest[:6]) % below


def commitment(seed: str) -> str:
    """Return the seed's SHA-256 in hex, which is shown to prove that the seed does not change."""
    return hashlib.sha256(seed.encode()).hexdigest()


@dataclass(frozen=True, repr=False)
class Setup:
    """A chosen position for the first round: the hands, the board and the first draws."""

    hands: tuple[tuple[Tile, ...], ...]
    board: Board = EMPTY
    draws: tuple[Tile, ...] = ()

    def tiles(self) -> list[Tile]:
        """Return every tile that the setup names, on the board, in a hand or among the draws."""
        return [*self.board.tiles(), *(tile for hand in self.hands for tile in hand), *self.draws]

    def to_dict(self) -> dict[str, Any]:
        """Return the setup as the API shows it, with each tile as its code."""
        return {
            "hands": [tile_codes(hand) for hand in self.hands],
            "board": [tile_codes(stack) for stack in self.board.columns],
            "draws": tile_codes(self.draws),
        }

    @staticmethod
    def from_dict(position: Mapping[str, Any]) -> Setup:
        """Build a setup from tile codes. Raise ValueError if the position cannot be played."""
        hands = tuple(tuple(map(tile_of, hand)) for hand in position["hands"])
        if not 2 <= len(hands) <= 4 or not all(1 <= len(hand) <= 3 for hand in hands):
            raise ValueError("A setup has 2 to 4 hands of 1 to 3 tiles")
        board = board_from_codes(position.get("board") or [[]] * COLUMNS)
        setup = Setup(hands, board, tuple(map(tile_of, position.get("draws") or ())))
        check_distinct(setup.tiles())
        return setup


def board_from_codes(columns: list[list[str]]) -> Board:
    """Build a board from each column's tile codes, bottom first.

    Raise ValueError unless play can go on from it: the board must have the right shape, no tile
    twice and no line.
    """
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
    """Raise ValueError if any tile appears more than once."""
    if repeated := [tile for tile, count in Counter(tiles).items() if count > 1]:
        raise ValueError(
            f"There is only one of each tile, but {join_words(tile_codes(repeated))} came twice"
        )
