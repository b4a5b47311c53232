"""Pairs the rounds of a Swiss, in which entrants with like scores meet, and none meet twice."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations
from math import ceil, log2
from random import Random
from typing import TypeAlias

from quatro.systems.meetings import Candidate, Meeting
from quatro.systems.round_robin import round_robin_rounds

Pair: TypeAlias = tuple[str, str]  # The names are in alphabetical order.

BYE = ""  # An odd number of entrants gets this extra opponent. Whoever meets it has the bye.
MAX_LOOKAHEAD_ROUNDS = 16
SCHEDULE_BUDGET = 2000  # Divided by the number of entrants, this is how many schedules are tried.


def swiss_rounds(entrants: int, wanted: int | None) -> int:
    """Return how many rounds a Swiss has. It never has more than a round robin would."""
    return min(wanted or ceil(log2(max(1, entrants))) + 1, round_robin_rounds(entrants))


def pair_swiss(ranked: Sequence[Candidate], rounds: int = 1) -> list[Meeting] | None:
    """Pair the next round, given the entrants with the leader first.

    The pairing is the best one that leaves room for `rounds` rounds in all, or else for as many as
    possible. Return None if the round cannot be paired without two entrants meeting again.
    """
    if len(ranked) < 2:
        return None
    names = [each.name for each in ranked] + [BYE] * (len(ranked) % 2)
    weights = _pair_weights(ranked)
    if not (chosen := _heaviest_round(names, weights)):
        return None
    fewest_rivals = min(Counter(chain(*weights)).values())
    rounds = min(rounds, fewest_rivals, MAX_LOOKAHEAD_ROUNDS)
    # While each entrant can still meet half of the others, a round exists (Dirac's theorem).
    may_get_stuck = rounds > 1 and fewest_rivals - (rounds - 1) < len(names) / 2
    later = _random_schedules(names, weights.keys() - chosen, rounds - 1)
    if may_get_stuck and rounds - 1 not in map(len, later):
        chosen = max(
            [[chosen], *_random_schedules(names, set(weights), rounds)],
            key=lambda schedule: (len(schedule), sum(weights[pair] for pair in schedule[0])),
        )[0]
    boards = sorted(sorted(map(names.index, pair)) for pair in chosen)
    return [
        _opener_first([ranked[place] for place in each if names[place] != BYE]) for each in boards
    ]


def _pair_weights(ranked: Sequence[Candidate]) -> dict[Pair, int]:
    """Score each pair that may still meet, so that the best round has the highest total.

    What matters most is that the bye goes to the lowest-ranked entrant who has had none. Next come
    small gaps in points, and last that a pair's entrants are not both due to open, or both not.
    One step in any of these outweighs all the lesser ones together.
    """
    count = per_gap = len(ranked)
    gaps = round(2 * (ranked[0].points - ranked[-1].points))
    top_weight = per_gap * gaps**2 + 2
    weights = {}
    for first, second in combinations(ranked, 2):
        if second.name not in first.has_met:
            gap = round(2 * (first.points - second.points))
            clash = first.openings * second.openings > 0
            pair = min(first.name, second.name), max(first.name, second.name)
            weights[pair] = top_weight - per_gap * gap**2 - clash
    for place, candidate in enumerate(ranked):
        if count % 2 and not candidate.has_had_bye:
            weights[BYE, candidate.name] = (place + 1) * top_weight * count
    return weights


def _random_schedules(
    names: Sequence[str], pairs: set[Pair], rounds: int
) -> Iterator[list[set[Pair]]]:
    """Yield schedules of up to `rounds` rounds, drawn by lot. One that gets stuck is shorter.

    The lots do not depend on the scores, so a schedule that is found once is found again, less its
    first round, when the next is paired.
    """
    for attempt in range(SCHEDULE_BUDGET // len(names)):
        schedule, unused = [], sorted(pairs)
        for left in range(rounds, 0, -1):
            lots = Random(f"{attempt} {left}")
            drawn = _heaviest_round(sorted(names), {pair: lots.getrandbits(16) for pair in unused})
            if not drawn:
                break
            schedule.append(drawn)
            unused = [pair for pair in unused if pair not in drawn]
        yield schedule


def _heaviest_round(names: Sequence[str], weights: dict[Pair, int]) -> set[Pair]:
    """Return the pairs of highest total weight that include everyone, or none if there are none."""
    import rustworkx  # It is imported late, because web workers never pair a round.

    graph: rustworkx.PyGraph[str, Pair] = rustworkx.PyGraph()
    node = dict(zip(names, graph.add_nodes_from(names), strict=True))
    graph.add_edges_from([(node[pair[0]], node[pair[1]], pair) for pair in weights])
    found = rustworkx.max_weight_matching(
        graph, max_cardinality=True, weight_fn=weights.__getitem__
    )
    return {graph.get_edge_data(*ends) for ends in found} if 2 * len(found) == len(names) else set()


def _opener_first(candidates: list[Candidate]) -> Meeting:
    """Return a meeting's names, starting with the entrant who has opened less often."""
    return tuple(each.name for each in sorted(candidates, key=lambda each: each.openings))
