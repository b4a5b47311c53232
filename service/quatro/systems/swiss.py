"""Pairs the rounds of a Swiss, in which entrants with like scores meet, and none meet twice."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations
from math import ceil, log2
from random import Random
from typing import TypeAlias

from quatro.systems.meetings import Candidate, Meeting
from quatro.systems.round_robin import round_robin_rounds

Pair: TypeAlias = tuple[str, str]  # in alphabetical order

BYE = ""  # an odd field's extra opponent
HORIZON = 16  # the rounds that a Swiss looks ahead
EFFORT = 2000  # the schedules that it tries, times its entrants


def swiss_rounds(entrants: int, wanted: int | None) -> int:
    return min(wanted or ceil(log2(max(1, entrants))) + 1, round_robin_rounds(entrants))


def pair_swiss(ranked: Sequence[Candidate], rounds: int = 1) -> list[Meeting] | None:
    """The best round that leaves room for `rounds` in all, or else for as many as can be.

    `ranked` has the best first. None if there is no way without a repeat.
    """
    if len(ranked) < 2:
        return None
    names = [each.name for each in ranked] + [BYE] * (len(ranked) % 2)
    weights = _weights(ranked)
    if not (chosen := _heaviest_round(names, weights)):
        return None
    fewest_rivals = min(Counter(chain(*weights)).values())
    rounds = min(rounds, fewest_rivals, HORIZON)
    # While each can still meet half of the field, there is always a round (Dirac's theorem).
    may_get_stuck = rounds > 1 and fewest_rivals - (rounds - 1) < len(names) / 2
    later = _schedules(names, weights.keys() - chosen, rounds - 1)
    if may_get_stuck and rounds - 1 not in map(len, later):
        chosen = max(
            [[chosen], *_schedules(names, set(weights), rounds)],
            key=lambda schedule: (len(schedule), sum(weights[pair] for pair in schedule[0])),
        )[0]
    boards = sorted(sorted(map(names.index, pair)) for pair in chosen)
    return [_meeting([ranked[place] for place in each if names[place] != BYE]) for each in boards]


def _weights(ranked: Sequence[Candidate]) -> dict[Pair, int]:
    """Of those who may meet. Each step of a concern outweighs the sum of all lesser ones."""
    count = per_gap = len(ranked)
    gaps = round(2 * (ranked[0].points - ranked[-1].points))
    most = per_gap * gaps**2 + 2
    weights = {}
    for first, second in combinations(ranked, 2):
        if second.name not in first.has_met:
            gap = round(2 * (first.points - second.points))
            clash = first.openings * second.openings > 0
            pair = min(first.name, second.name), max(first.name, second.name)
            weights[pair] = most - per_gap * gap**2 - clash
    for place, candidate in enumerate(ranked):
        if count % 2 and not candidate.has_had_bye:
            weights[BYE, candidate.name] = (place + 1) * most * count
    return weights


def _schedules(names: Sequence[str], pairs: set[Pair], rounds: int) -> Iterator[list[set[Pair]]]:
    """Tries at so many rounds, each drawn by lot until it gets stuck.

    The lots do not depend on the scores, so a schedule that is found once is found again, less its
    first round, when the next is paired.
    """
    for attempt in range(EFFORT // len(names)):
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
    """Empty unless it pairs them all."""
    import rustworkx  # only now: web workers never pair

    graph: rustworkx.PyGraph[str, Pair] = rustworkx.PyGraph()
    node = dict(zip(names, graph.add_nodes_from(names), strict=True))
    graph.add_edges_from([(node[pair[0]], node[pair[1]], pair) for pair in weights])
    found = rustworkx.max_weight_matching(
        graph, max_cardinality=True, weight_fn=weights.__getitem__
    )
    return {graph.get_edge_data(*ends) for ends in found} if 2 * len(found) == len(names) else set()


def _meeting(candidates: list[Candidate]) -> Meeting:
    return tuple(each.name for each in sorted(candidates, key=lambda each: each.openings))
