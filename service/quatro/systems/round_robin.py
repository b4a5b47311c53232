"""Pairs the rounds of a round robin, in which every two entrants meet once."""

from collections.abc import Sequence

from quatro.systems.meetings import Meeting


def round_robin_rounds(entrants: int) -> int:
    return entrants - 1 + entrants % 2


def pair_round_robin(names: Sequence[str], number: int) -> list[Meeting]:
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
