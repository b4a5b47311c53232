"""Who sits where, and what the games add up to."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import permutations
from math import sqrt
from typing import Any

from quatro.arena.plan import Plan, Played

Z_95 = 1.959964
MOST_FAULTS = 20


def seating(count: int, number: int) -> tuple[int, ...]:
    """The entrant in each seat. Every order comes up: to follow a careless bot is worth a lot."""
    circles = [(0, *others) for others in permutations(range(1, count))]
    circle = circles[number // count % len(circles)]
    return tuple(circle[(seat - number) % count] for seat in range(count))


def interval(share: float, games: int) -> tuple[float, float]:
    """Wilson's, which stays honest near 0 and 1. Draws make it a little wider than it need be."""
    pull = Z_95**2 / games
    middle = (share + pull / 2) / (1 + pull)
    half = Z_95 * sqrt(share * (1 - share) / games + pull / (4 * games)) / (1 + pull)
    return max(0.0, middle - half), min(1.0, middle + half)


def report(plan: Plan, games: Sequence[Played]) -> dict[str, Any]:
    faults = [fault for game in games for fault in game.faults]
    standings = []
    for entrant, name in enumerate(plan.entrants):
        forfeited = {fault.game for fault in faults if fault.entrant == entrant}
        wins = sum(game.winner == entrant for game in games)
        draws = sum(game.winner is None and game.number not in forfeited for game in games)
        score = (wins + draws / len(plan.entrants)) / len(games)
        moves = sum(game.moves[game.seats.index(entrant)] for game in games)
        seconds = sum(game.seconds[game.seats.index(entrant)] for game in games)
        standings.append(
            {
                "name": name,
                "wins": wins,
                "draws": draws,
                "losses": len(games) - wins - draws,
                "score": score,
                "interval": interval(score, len(games)),
                "ms_per_move": 1000 * seconds / max(1, moves),
                "faults": len(forfeited),
            }
        )
    shown = [asdict(fault) for fault in faults[:MOST_FAULTS]]
    return {"games": len(games), "seed": plan.seed, "entrants": standings, "faults": shown}
