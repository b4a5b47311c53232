"""This module computes a tournament's points, tie-breaks and ranks. It does no I/O."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache

from quatro.model.enums import System
from quatro.systems import SYSTEMS
from quatro.tournaments.pairings import BOTH_LOSE, LOSSES, WINS, Pairing, Score


@dataclass(kw_only=True)
class TournamentTally:
    """One entrant's points, results and tie-breaks."""

    points: float = 0
    wins: int = 0
    draws: int = 0
    losses: int = 0
    tiebreak: float = 0
    # This counts the entrants who are level with this one on points and tie-break, but ahead head
    # to head.
    behind: int = 0


def pairing_tallies(pairing: Pairing) -> Sequence[TournamentTally]:
    """Return the points and results that each of a pairing's two entrants earned in it.

    The tallies are cached and shared, so they must not be changed.
    """
    return _tallies_for(pairing.scores)


@lru_cache(maxsize=1024)
def _tallies_for(scores: str) -> Sequence[TournamentTally]:
    """Return the first and the second entrant's tallies for a pairing's Score letters."""
    won, lost, both_lost = (sum(map(scores.count, kinds)) for kinds in (WINS, LOSSES, BOTH_LOSE))
    drawn = scores.count(Score.DRAWN)
    return [
        TournamentTally(points=wins + drawn / 2, wins=wins, draws=drawn, losses=losses + both_lost)
        for wins, losses in ((won, lost), (lost, won))
    ]


def compute_tallies(
    pairings: Iterable[Pairing],
    *,
    system: System,
    games: int,
    absent: Set[str] = frozenset(),
    removed: Collection[str] = (),
) -> dict[str, TournamentTally]:
    """Add up each entrant's points and tie-breaks from the pairings, keyed by name."""
    rules = SYSTEMS[system]
    totals: dict[str, TournamentTally] = defaultdict(TournamentTally)
    meetings = []
    margins: dict[str, dict[str, int]] = defaultdict(dict)
    for pairing in (each.as_counted(absent) for each in pairings):
        if len(pairing.names) == 1:
            (name,) = pairing.names
            totals[name].points += 0 if name in absent else games * rules.bye_points_per_game
        elif pairing.scores:
            (first, second), (firsts, seconds) = pairing.names, pairing_tallies(pairing)
            for name, rival, own in ((first, second, firsts), (second, first, seconds)):
                total = totals[name]
                total.points += own.points
                total.wins += own.wins
                total.draws += own.draws
                total.losses += own.losses
                meetings.append((total, rival, rules.tiebreak.weight(own.points)))
            lead = firsts.wins - seconds.wins
            margins[first][second], margins[second][first] = lead, -lead
    for total, rival, weight in meetings:
        total.tiebreak += weight * totals[rival].points
    level = defaultdict(list)
    for name, total in totals.items():
        level[name in removed, total.points, total.tiebreak].append(name)
    for names in level.values():
        _break_ties_head_to_head(names, totals, margins)
    return totals


def _break_ties_head_to_head(
    names: Sequence[str],
    totals: Mapping[str, TournamentTally],
    margins: Mapping[str, Mapping[str, int]],
) -> None:
    """Separate entrants who are level by their games against each other, by raising `behind`.

    They are compared by wins minus losses, which is fair to two who never met. Any who are still
    level are then compared among themselves. `margins[a][b]` holds a's wins minus losses against b.
    """
    by_margin = defaultdict(list)
    for name in names:
        by_margin[sum(margins[name].get(rival, 0) for rival in names)].append(name)
    if len(by_margin) == 1:
        return
    for margin, still_level in by_margin.items():
        ahead = sum(len(others) for better, others in by_margin.items() if better > margin)
        for name in still_level:
            totals[name].behind += ahead
        _break_ties_head_to_head(still_level, totals, margins)


def ranks(rank_keys: Sequence[object]) -> list[int]:
    """Return the rank, from 1, of each key in a list that is sorted best first.

    Equal keys share a rank, as in 1, 2, 2, 4.
    """
    first_places: dict[object, int] = {}
    return [first_places.setdefault(key, place) for place, key in enumerate(rank_keys, 1)]
