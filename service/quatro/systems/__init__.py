"""The tournament systems. All that differs from one system to another is in `SYSTEMS`.

To add a system, name it in `model.enums.System` and give it an entry here. The browser client has
a table of its own, for its words and its layout.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from quatro.model.enums import Decider, System
from quatro.systems import round_robin, swiss
from quatro.systems.meetings import Meeting, RoundToPair


class Tiebreak(NamedTuple):
    """A sum of the points of an entrant's opponents, each with a weight."""

    name: Decider
    title: str
    weight: Callable[[float], float]  # It is given the points scored against that opponent.


SONNEBORN_BERGER = Tiebreak("sonneborn_berger", "Sonneborn-Berger", weight=lambda points: points)
BUCHHOLZ = Tiebreak("buchholz", "Buchholz", weight=lambda points: 1)


@dataclass(frozen=True, kw_only=True)
class SystemRules:
    """How tournaments of one system are sized, paired and scored."""

    title: str
    max_entrants: int
    all_meet: bool  # If so, the organiser cannot choose the rounds, and results fit a square.
    count_rounds: Callable[[int, int | None], int]  # From the entrants, and the rounds asked for.
    pair_round: Callable[[RoundToPair], list[Meeting] | None]  # None ends the tournament early.
    bye_points_per_game: float
    tiebreak: Tiebreak


SYSTEMS: dict[System, SystemRules] = {
    "round_robin": SystemRules(
        title="round robin",
        max_entrants=64,
        all_meet=True,
        count_rounds=lambda entrants, _: round_robin.round_robin_rounds(entrants),
        pair_round=lambda round: round_robin.pair_round_robin(round.names_by_lot, round.number),
        bye_points_per_game=0,
        tiebreak=SONNEBORN_BERGER,
    ),
    "swiss": SystemRules(
        title="Swiss",
        max_entrants=256,
        all_meet=False,
        count_rounds=swiss.swiss_rounds,
        pair_round=lambda round: swiss.pair_swiss(round.ranked, round.rounds_left),
        bye_points_per_game=0.5,
        tiebreak=BUCHHOLZ,
    ),
}
