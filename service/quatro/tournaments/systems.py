"""Who meets whom in a round. Pure."""

from collections.abc import Collection, Sequence
from itertools import combinations
from math import ceil, log2
from typing import NamedTuple, TypeAlias

Meeting: TypeAlias = tuple[str, ...]
"""Two names, the first game's opener first. One name alone has a bye."""


class Candidate(NamedTuple):
    name: str
    points: float
    has_met: Collection[str]
    has_had_bye: bool
    openings: int  # the games that they have opened, less those that they have not


def round_robin_rounds(entrants: int) -> int:
    return entrants - 1 + entrants % 2


def swiss_rounds(entrants: int, wanted: int | None) -> int:
    return min(wanted or ceil(log2(max(1, entrants))) + 1, round_robin_rounds(entrants))


def round_robin(names: Sequence[str], number: int) -> list[Meeting]:
    """Round `number`, from 1. Two places meet in the round that their sum gives."""
    circle = round_robin_rounds(len(names))
    meetings: list[Meeting] = []
    for place in range(circle):
        other = (number - 1 - place) % circle
        if other == place:  # it meets whoever stands outside the circle
            other = circle
        if other == len(names):
            meetings.append((names[place],))
        elif place < other:
            # By parity, so that each place opens against every second one.
            first, second = (place, other) if (place + other) % 2 else (other, place)
            meetings.append((names[first], names[second]))
    return meetings


def swiss(ranked: Sequence[Candidate]) -> list[Meeting] | None:
    """`ranked` has the best first. None if there is no way without a repeat."""
    import rustworkx  # only now: web workers never pair

    count = len(ranked)
    if count < 2:
        return None
    # Each step of a concern outweighs all that the lesser ones can add up to.
    per_gap = count
    gaps = round(2 * (ranked[0].points - ranked[-1].points))
    most = per_gap * gaps**2 + 2
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(count + count % 2))  # an odd field's last node is the bye
    for (one, first), (two, second) in combinations(enumerate(ranked), 2):
        if second.name not in first.has_met:
            gap = round(2 * (first.points - second.points))
            clash = first.openings * second.openings > 0
            graph.add_edge(one, two, most - per_gap * gap**2 - clash)
    if count % 2:
        for place, candidate in enumerate(ranked):
            if not candidate.has_had_bye:
                graph.add_edge(place, count, (place + 1) * most * count)
    pairs = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    matching = sorted(map(sorted, pairs))
    if 2 * len(matching) < count:
        return None
    return [_meeting([ranked[place] for place in pair if place < count]) for pair in matching]


def _meeting(candidates: list[Candidate]) -> Meeting:
    return tuple(each.name for each in sorted(candidates, key=lambda each: each.openings))
