"""Who meets whom in each game, and who sits where.

A pass is one game for every group, and a cycle has a pass for every order of the seats. Game N
never depends on how many games are asked for, so a run can be made longer.
"""

import zlib
from bisect import bisect_right
from collections import Counter
from functools import lru_cache
from itertools import accumulate, combinations, pairwise, permutations
from math import factorial
from typing import NamedTuple

from quatro.arena.model import ScheduledGame

MOST_SEATS = 4


class ArenaSchedule:
    def __init__(self, entrants: int, players: int | None = None, gauntlet: bool = False) -> None:
        self.entrants = entrants
        self.players = players or (2 if gauntlet or entrants > MOST_SEATS else entrants)
        self.gauntlet = gauntlet and entrants > self.players  # else every game has the first
        if self.gauntlet:
            self._groups = _Groups(entrants - 1, self.players - 1)
        else:
            self._groups = _Groups(entrants, self.players)
        self.group_count = len(self._groups)
        self.cycle_length = self.group_count * factorial(self.players)

    def scheduled_game(self, number: int) -> ScheduledGame:
        passes, index = divmod(number, self.group_count)
        group = self._groups[index]
        if self.gauntlet:
            group = (0, *(other + 1 for other in group))
            order = seating(self.players, passes + index)  # so the first moves on in every game
        else:
            order = seating(self.players, passes)
        return ScheduledGame(number, tuple(group[member] for member in order))


def seating(count: int, number: int) -> tuple[int, ...]:
    """The member in each seat. Every order comes up: to follow a careless bot is worth a lot."""
    circles = [(0, *others) for others in permutations(range(1, count))]
    circle = circles[number // count % len(circles)]
    return tuple(circle[(seat - number) % count] for seat in range(count))


class _Pattern(NamedTuple):
    """A group of entrants on a ring. Turning it round the ring gives others of the same shape."""

    members: tuple[int, ...]
    turns: int  # before it is the same group again


class _Groups:
    """Every group once, pattern by pattern, because a pattern's turns use all entrants equally."""

    def __init__(self, ring: int, size: int) -> None:
        self._ring = ring
        self._patterns = _patterns(ring, size)
        self._starts = [0, *accumulate(pattern.turns for pattern in self._patterns)]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> tuple[int, ...]:
        place = bisect_right(self._starts, index) - 1
        return _turned(self._patterns[place], self._ring)[index - self._starts[place]]


def _patterns(ring: int, size: int) -> list[_Pattern]:
    patterns = []
    for others in combinations(range(1, ring), size - 1):
        members = (0, *others)
        gaps = [after - before for before, after in pairwise((*members, ring))]
        rotations = [gaps[start:] + gaps[:start] for start in range(size)]
        if gaps == min(rotations):  # one name for each shape
            patterns.append(_Pattern(members, turns=ring // rotations.count(gaps)))
    if size > 2:  # in sorted order, neighbours would meet many times before others had met once
        patterns.sort(key=lambda pattern: zlib.crc32(repr(pattern.members).encode()))
    return patterns


@lru_cache(maxsize=1024)
def _turned(pattern: _Pattern, ring: int) -> list[tuple[int, ...]]:
    """A pattern's groups, with those who have played least always next."""
    waiting = [
        tuple((member + turn) % ring for member in pattern.members) for turn in range(pattern.turns)
    ]
    games: Counter[int] = Counter()
    ordered = []
    while waiting:
        group = min(waiting, key=lambda group: sum(games[member] for member in group))
        waiting.remove(group)
        games.update(group)
        ordered.append(group)
    return ordered
