"""Pairs the rounds of a round robin, in which every two entrants meet once."""

from collections.abc import Sequence

from quatro.systems.meetings import Meeting


def round_robin_rounds(entrants: int) -> int:
    """Return how many rounds it takes for every two entrants to meet."""
    return entrants - 1 + entrants % 2


def pair_round_robin(names: Sequence[str], number: int) -> list[Meeting]:
    """Return the meetings of round `number`, which counts from 1.

    The entrants stand in a circle, and two of them meet in the round that the sum of their places
    gives.
    """
    circle = round_robin_rounds(len(names))
    meetings: list[Meeting] = []
    for place in range(circle):
        other = (number - 1 - place) % circle
        if other == place:  # This entrant meets whoever stands outside the circle.
            other = circle
        if other == len(names):
            meetings.append((names[place],))
        elif place < other:
            # Parity decides who opens, so each entrant opens against every second opponent.
            first, second = (place, other) if (place + other) % 2 else (other, place)
            meetings.append((names[first], names[second]))
    return meetings
