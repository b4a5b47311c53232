"""Points, tie-breaks and ranks. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from quatro.model.enums import System
from quatro.tournaments.pairings import LOSSES, WINS, Pairing, Score


@dataclass(kw_only=True)
class Tally:
    points: float = 0
    wins: int = 0
    draws: int = 0
    losses: int = 0
    tiebreak: float = 0


def tallies_in(pairing: Pairing) -> list[Tally]:
    """For each of its two names."""
    won, lost = (sum(map(pairing.scores.count, scores)) for scores in (WINS, LOSSES))
    drawn, neither = map(pairing.scores.count, (Score.DRAWN, Score.BOTH_FORFEITED))
    return [
        Tally(points=wins + drawn / 2, wins=wins, draws=drawn, losses=losses + neither)
        for wins, losses in ((won, lost), (lost, won))
    ]


def count(pairings: Iterable[Pairing], *, system: System, games: int) -> dict[str, Tally]:
    """The tie-break is Sonneborn-Berger in a round robin, and Buchholz in a Swiss."""
    totals: dict[str, Tally] = defaultdict(Tally)
    meetings = []
    for pairing in pairings:
        if len(pairing.names) == 1:
            totals[pairing.names[0]].points += games / 2 if system == "swiss" else 0
        elif pairing.scores:
            for name, rival, own in zip(
                pairing.names, pairing.names[::-1], tallies_in(pairing), strict=True
            ):
                total = totals[name]
                total.points += own.points
                total.wins += own.wins
                total.draws += own.draws
                total.losses += own.losses
                meetings.append((total, rival, 1 if system == "swiss" else own.points))
    for total, rival, weight in meetings:
        total.tiebreak += weight * totals[rival].points
    return totals


def ranks(ordered: Sequence[Tally]) -> list[int]:
    """Of tallies that have the best first. Those that are level share a rank."""
    first_places: dict[tuple[float, float], int] = {}
    return [
        first_places.setdefault((tally.points, tally.tiebreak), place)
        for place, tally in enumerate(ordered, 1)
    ]
