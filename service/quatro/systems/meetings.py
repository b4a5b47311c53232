"""What a tournament's system is given in order to pair a round, and what it returns."""

from collections.abc import Collection
from typing import NamedTuple, TypeAlias

Meeting: TypeAlias = tuple[str, ...]
"""Two names, the first game's opener first. One name alone has a bye."""


class Candidate(NamedTuple):
    """An entrant who is still in the tournament, with what pairing needs to know of them."""

    name: str
    points: float
    has_met: Collection[str]
    has_had_bye: bool
    openings: int  # The games that they have opened, less those that they have not.


class RoundToPair(NamedTuple):
    """A tournament as it stands before one of its rounds."""

    number: int  # The first round is 1.
    rounds_left: int  # This round counts as one of them.
    names_by_lot: list[str]  # Entrants who have withdrawn keep their places.
    ranked: list[Candidate]  # The leader comes first.
