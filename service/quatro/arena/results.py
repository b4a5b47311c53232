"""What a run's games add up to, and the report that `--json` prints."""

import shlex
from collections import defaultdict
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

from quatro.arena.entrants import is_endpoint, is_program
from quatro.arena.model import ArenaConfig, EntrantFault, PlayedGame
from quatro.arena.schedule import ArenaSchedule
from quatro.arena.statistics import THRESHOLD, Sprt, wilson_interval

MOST_FAULTS = 20  # beyond these, only an entrant's first is kept


@dataclass
class EntrantResult:
    games: int = 0
    wins: int = 0
    draws: int = 0
    faults: int = 0
    moves: int = 0
    seconds: float = 0.0


@dataclass
class Meetings:
    games: int = 0
    points: float = 0.0  # for the first of the two


class ArenaTally:
    """It keeps sums and no games, so it does not grow with a run."""

    def __init__(self, schedule: ArenaSchedule, sprt: Sprt | None = None) -> None:
        self.schedule, self.sprt = schedule, sprt
        self.games = 0
        self.standings = [EntrantResult() for _ in range(schedule.entrants)]
        self.pairs: defaultdict[tuple[int, int], Meetings] = defaultdict(Meetings)
        self.faults: list[EntrantFault] = []

    @property
    def is_decided(self) -> bool:
        return self.sprt is not None and self.sprt.verdict != "undecided"

    def score(self, entrant: int) -> float | None:
        standing = self.standings[entrant]
        if not standing.games:
            return None
        return (standing.wins + standing.draws / self.schedule.players) / standing.games

    def add(self, game: PlayedGame) -> None:
        self.games += 1
        points = {entrant: _points(game, entrant) for entrant in game.seats}
        for seat, entrant in enumerate(game.seats):
            standing = self.standings[entrant]
            standing.games += 1
            standing.wins += points[entrant] == 1
            standing.draws += 0 < points[entrant] < 1
            standing.moves += game.moves[seat]
            standing.seconds += game.seconds[seat]
        for first, second in combinations(sorted(game.seats), 2):
            meetings = self.pairs[first, second]
            meetings.games += 1
            if points[first] > points[second]:
                meetings.points += 1
            elif points[first] == points[second]:
                meetings.points += 0.5
        for fault in game.faults:
            standing = self.standings[fault.entrant]
            if len(self.faults) < MOST_FAULTS or not standing.faults:
                self.faults.append(fault)
            standing.faults += 1
        if self.sprt:
            self.sprt.add(points[0])


def _points(game: PlayedGame, entrant: int) -> float:
    if game.is_lost_by(entrant):
        return 0
    return 1 if game.winner == entrant else 1 / len(game.seats)


def build_report(plan: ArenaConfig, tally: ArenaTally) -> dict[str, Any]:
    return {
        "games": tally.games,
        "seed": plan.seed,
        "entrants": [_entrant(plan, place, tally) for place in range(len(plan.entrants))],
        "skipped": [{"name": each.name, "why": each.why} for each in plan.skipped],
        "faults": [
            {**asdict(fault), "reproduce": reproduce(plan, tally.schedule, fault.game)}
            for fault in tally.faults
        ],
        "pairs": [
            {
                "entrants": list(pair),
                "games": meetings.games,
                "score": meetings.points / meetings.games,
                "interval": wilson_interval(meetings.points / meetings.games, meetings.games),
            }
            for pair, meetings in sorted(tally.pairs.items())
        ],
        "schedule": _coverage(tally.schedule, tally.games),
        "sprt": _sprt(tally.sprt) if tally.sprt else None,
    }


def reproduce(plan: ArenaConfig, schedule: ArenaSchedule, number: int) -> str:
    """The command that plays one game of this run again."""
    entrants = [
        f"{plan.labels[place]}={bot}" if place in plan.labels else bot
        for place, bot in enumerate(plan.entrants)
    ]
    words = ["quatro", "arena", *entrants, f"--seed={plan.seed}", "--game", str(number)]
    words += ["--move-seconds", str(plan.move_seconds)]
    if plan.start_seconds != ArenaConfig.start_seconds:
        words += ["--start-seconds", str(plan.start_seconds)]
    if schedule.players != schedule.entrants:
        words += ["--players", str(schedule.players)]
    if schedule.gauntlet:
        words.append("--gauntlet")
    return shlex.join(words)


def _entrant(plan: ArenaConfig, place: int, tally: ArenaTally) -> dict[str, Any]:
    bot, standing, score = plan.entrants[place], tally.standings[place], tally.score(place)
    return {
        "name": plan.name_of(place),
        "games": standing.games,
        "wins": standing.wins,
        "draws": standing.draws,
        "losses": standing.games - standing.wins - standing.draws,
        "score": score,
        "interval": (0.0, 1.0) if score is None else wilson_interval(score, standing.games),
        "ms_per_move": 1000 * standing.seconds / max(1, standing.moves),
        "clock": "wall" if is_program(bot) or is_endpoint(bot) else "cpu",
        "faults": standing.faults,
    }


def _coverage(schedule: ArenaSchedule, games: int) -> dict[str, Any]:
    return {
        "players": schedule.players,
        "gauntlet": schedule.gauntlet,
        "groups": schedule.group_count,
        "groups_met": min(games, schedule.group_count),
        "orders": schedule.cycle_length,
        "orders_met": min(games, schedule.cycle_length),
        "even": games % schedule.cycle_length == 0,
    }


def _sprt(sprt: Sprt) -> dict[str, Any]:
    return {**asdict(sprt), "threshold": THRESHOLD, "verdict": sprt.verdict}
