"""Decides who meets whom in each game, and who sits where.

A group is a set of entrants that share a game. A pass has one game for every group, and a cycle has
one pass for every order of the seats. Game N never depends on how many games are asked for, so a
run can be made longer.
"""

import zlib
from bisect import bisect_right
from collections import Counter
from functools import lru_cache
from itertools import accumulate, combinations, pairwise, permutations
from math import factorial
from typing import NamedTuple

from quatro.arena.model import ScheduledGame

MAX_SEATS = 4


class ArenaSchedule:
    """The endless sequence of games for a number of entrants.

    `players` is the number of seats in a game. In a gauntlet, only the groups that include the
    first entrant play.
    """

    def __init__(self, entrants: int, players: int | None = None, gauntlet: bool = False) -> None:
        self.entrants = entrants
        self.players = players or (2 if gauntlet or entrants > MAX_SEATS else entrants)
        # With no more entrants than seats, every game has the first entrant anyway.
        self.gauntlet = gauntlet and entrants > self.players
        if self.gauntlet:
            self._groups = _Groups(entrants - 1, self.players - 1)
        else:
            self._groups = _Groups(entrants, self.players)
        self.group_count = len(self._groups)
        self.cycle_length = self.group_count * factorial(self.players)

    def scheduled_game(self, number: int) -> ScheduledGame:
        """Return the game with this number, which says which entrant takes each seat."""
        passes, index = divmod(number, self.group_count)
        group = self._groups[index]
        if self.gauntlet:
            group = (0, *(other + 1 for other in group))
            # Adding the index moves the first entrant to another seat in every game.
            order = seat_order(self.players, passes + index)
        else:
            order = seat_order(self.players, passes)
        return ScheduledGame(number, tuple(group[member] for member in order))


def seat_order(count: int, number: int) -> tuple[int, ...]:
    """Return the `number`th way to seat a group of `count`, as the member's index in each seat.

    Every order comes up, and not only the rotations, because sitting after a careless bot is worth
    a lot.
    """
    circles = [(0, *others) for others in permutations(range(1, count))]
    circle = circles[number // count % len(circles)]
    return tuple(circle[(seat - number) % count] for seat in range(count))


class _Pattern(NamedTuple):
    """A group of entrants on a ring, whose rotations give the other groups of the same shape."""

    members: tuple[int, ...]
    rotations: int  # This many rotations bring the pattern back to the same group.


class _Groups:
    """A sequence of every group of `size` entrants out of `ring_size`, each group once.

    The groups come pattern by pattern, because a pattern's rotations use all entrants equally.
    """

    def __init__(self, ring_size: int, size: int) -> None:
        self._ring_size = ring_size
        self._patterns = _patterns(ring_size, size)
        self._starts = [0, *accumulate(pattern.rotations for pattern in self._patterns)]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> tuple[int, ...]:
        pattern_index = bisect_right(self._starts, index) - 1
        groups = _rotated_groups(self._patterns[pattern_index], self._ring_size)
        return groups[index - self._starts[pattern_index]]


def _patterns(ring_size: int, size: int) -> list[_Pattern]:
    """Return one pattern for each shape that a group of `size` can have on the ring."""
    patterns = []
    for others in combinations(range(1, ring_size), size - 1):
        members = (0, *others)
        gaps = [after - before for before, after in pairwise((*members, ring_size))]
        shifted = [gaps[start:] + gaps[:start] for start in range(size)]
        # Only the least rotation is kept, so that each shape appears once.
        if gaps == min(shifted):
            patterns.append(_Pattern(members, rotations=ring_size // shifted.count(gaps)))
    # In sorted order, neighbours would meet many times before others had met once.
    if size > 2:
        patterns.sort(key=lambda pattern: zlib.crc32(repr(pattern.members).encode()))
    return patterns


@lru_cache(maxsize=1024)
def _rotated_groups(pattern: _Pattern, ring_size: int) -> list[tuple[int, ...]]:
    """Return all the groups of a pattern, ordered so that those who have played least come next."""
    waiting = [
        tuple((member + step) % ring_size for member in pattern.members)
        for step in range(pattern.rotations)
    ]
    games: Counter[int] = Counter()
    ordered = []
    while waiting:
        group = min(waiting, key=lambda group: sum(games[member] for member in group))
        waiting.remove(group)
        games.update(group)
        ordered.append(group)
    return ordered
