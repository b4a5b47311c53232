"""Every random choice of a game, derived from its seed so that anyone can check it afterwards."""

import hashlib
import hmac
from collections.abc import Callable
from typing import TypeAlias

Chance: TypeAlias = Callable[[int], int]
"""Given n, picks a whole number below n. `random.Random().randrange` is one."""


class Draws:
    """HMAC-SHA256 of a counter. The label keeps the key apart from the published commitment."""

    __slots__ = ("_key", "count")

    def __init__(self, seed: str, count: int = 0, label: str = "draws") -> None:
        self._key = hashlib.sha256(f"{label}:{seed}".encode()).digest()
        self.count = count

    def copy(self) -> "Draws":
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
