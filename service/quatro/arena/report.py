"""A run's report, as `--json` prints it."""

import shlex
from dataclasses import asdict
from math import sqrt
from typing import Any

from quatro.arena.plan import Plan
from quatro.arena.schedule import Schedule
from quatro.arena.sprt import THRESHOLD, Sprt
from quatro.arena.tally import Tally

Z_95 = 1.959964


def interval(share: float, games: int) -> tuple[float, float]:
    """Wilson's, which stays honest near 0 and 1. Draws make it a little wider than it need be."""
    pull = Z_95**2 / games
    middle = (share + pull / 2) / (1 + pull)
    half = Z_95 * sqrt(share * (1 - share) / games + pull / (4 * games)) / (1 + pull)
    return max(0.0, middle - half), min(1.0, middle + half)


def report(plan: Plan, tally: Tally) -> dict[str, Any]:
    return {
        "games": tally.games,
        "seed": plan.seed,
        "entrants": [_entrant(name, place, tally) for place, name in enumerate(plan.entrants)],
        "faults": [
            {**asdict(fault), "reproduce": reproduce(plan, tally.schedule, fault.game)}
            for fault in tally.faults
        ],
        "pairs": [
            {
                "entrants": list(pair),
                "games": meetings.games,
                "score": meetings.points / meetings.games,
                "interval": interval(meetings.points / meetings.games, meetings.games),
            }
            for pair, meetings in sorted(tally.pairs.items())
        ],
        "schedule": _coverage(tally.schedule, tally.games),
        "sprt": _sprt(tally.sprt) if tally.sprt else None,
    }


def reproduce(plan: Plan, schedule: Schedule, number: int) -> str:
    """The command that plays one game of this run again."""
    words = ["quatro", "arena", *plan.entrants, f"--seed={plan.seed}", "--game", str(number)]
    words += ["--move-seconds", str(plan.move_seconds)]
    if plan.start_seconds != Plan.start_seconds:
        words += ["--start-seconds", str(plan.start_seconds)]
    if schedule.players != schedule.entrants:
        words += ["--players", str(schedule.players)]
    if schedule.gauntlet:
        words.append("--gauntlet")
    return shlex.join(words)


def _entrant(name: str, place: int, tally: Tally) -> dict[str, Any]:
    standing, score = tally.standings[place], tally.score(place)
    return {
        "name": name,
        "games": standing.games,
        "wins": standing.wins,
        "draws": standing.draws,
        "losses": standing.games - standing.wins - standing.draws,
        "score": score,
        "interval": (0.0, 1.0) if score is None else interval(score, standing.games),
        "ms_per_move": 1000 * standing.seconds / max(1, standing.moves),
        "clock": "wall" if name.lower().startswith("exec:") else "cpu",
        "faults": standing.faults,
    }


def _coverage(schedule: Schedule, games: int) -> dict[str, Any]:
    return {
        "players": schedule.players,
        "gauntlet": schedule.gauntlet,
        "groups": schedule.groups,
        "groups_met": min(games, schedule.groups),
        "orders": schedule.cycle,
        "orders_met": min(games, schedule.cycle),
        "even": games % schedule.cycle == 0,
    }


def _sprt(sprt: Sprt) -> dict[str, Any]:
    return {**asdict(sprt), "threshold": THRESHOLD, "verdict": sprt.verdict}
