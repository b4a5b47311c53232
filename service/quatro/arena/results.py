"""Adds up a run's games, and builds the report that `--json` prints."""

import shlex
from collections import defaultdict
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

from quatro.arena.entrants import is_endpoint, is_program
from quatro.arena.model import ArenaConfig, EntrantFault, PlayedGame
from quatro.arena.schedule import ArenaSchedule
from quatro.arena.statistics import LLR_THRESHOLD, Sprt, wilson_interval

MAX_KEPT_FAULTS = 20  # Beyond this many, only an entrant's first fault is kept.


@dataclass
class EntrantResult:
    """One entrant's totals over a run."""

    games: int = 0
    wins: int = 0
    draws: int = 0
    faults: int = 0
    moves: int = 0
    seconds: float = 0.0


@dataclass
class HeadToHead:
    """The totals of the games in which two entrants both played."""

    games: int = 0
    points: float = 0.0  # These are the points of the entrant with the lower index.


class ArenaTally:
    """The running totals of a run, for each entrant and each pair of entrants.

    It keeps sums and no games, so it does not grow with the run.
    """

    def __init__(self, schedule: ArenaSchedule, sprt: Sprt | None = None) -> None:
        self.schedule, self.sprt = schedule, sprt
        self.games = 0
        self.results = [EntrantResult() for _ in range(schedule.entrants)]
        self.pairs: defaultdict[tuple[int, int], HeadToHead] = defaultdict(HeadToHead)
        self.faults: list[EntrantFault] = []

    @property
    def is_decided(self) -> bool:
        """Whether the run has a sequential test, and that test has reached a verdict."""
        return self.sprt is not None and self.sprt.verdict != "undecided"

    def score(self, entrant: int) -> float | None:
        """Return an entrant's mean points a game, from 0 to 1, or None if it has not played."""
        result = self.results[entrant]
        if not result.games:
            return None
        return (result.wins + result.draws / self.schedule.players) / result.games

    def add(self, game: PlayedGame) -> None:
        """Add one game to the totals, and to the sequential test if there is one."""
        self.games += 1
        points = {entrant: _points(game, entrant) for entrant in game.seats}
        for seat, entrant in enumerate(game.seats):
            result = self.results[entrant]
            result.games += 1
            result.wins += points[entrant] == 1
            result.draws += 0 < points[entrant] < 1
            result.moves += game.moves[seat]
            result.seconds += game.seconds[seat]
        for first, second in combinations(sorted(game.seats), 2):
            head_to_head = self.pairs[first, second]
            head_to_head.games += 1
            if points[first] > points[second]:
                head_to_head.points += 1
            elif points[first] == points[second]:
                head_to_head.points += 0.5
        for fault in game.faults:
            result = self.results[fault.entrant]
            if len(self.faults) < MAX_KEPT_FAULTS or not result.faults:
                self.faults.append(fault)
            result.faults += 1
        if self.sprt:
            self.sprt.add(points[0])


def _points(game: PlayedGame, entrant: int) -> float:
    """Return an entrant's points for a game: 1 for a win, 0 for a loss and 1/seats for a draw."""
    if game.is_loss_for(entrant):
        return 0
    return 1 if game.winner == entrant else 1 / len(game.seats)


def build_report(config: ArenaConfig, tally: ArenaTally) -> dict[str, Any]:
    """Return the run's results as the dict that `--json` prints."""
    return {
        "games": tally.games,
        "seed": config.seed,
        "entrants": [_entrant_row(config, index, tally) for index in range(len(config.entrants))],
        "skipped": [{"name": skipped.name, "why": skipped.why} for skipped in config.skipped],
        "faults": [
            {**asdict(fault), "reproduce": reproduce_command(config, tally.schedule, fault.game)}
            for fault in tally.faults
        ],
        "pairs": [
            {
                "entrants": list(pair),
                "games": head_to_head.games,
                "score": head_to_head.points / head_to_head.games,
                "interval": wilson_interval(
                    head_to_head.points / head_to_head.games, head_to_head.games
                ),
            }
            for pair, head_to_head in sorted(tally.pairs.items())
        ],
        "schedule": _schedule_coverage(tally.schedule, tally.games),
        "sprt": _sprt_summary(tally.sprt) if tally.sprt else None,
    }


def best_first(report: dict[str, Any]) -> list[int]:
    """Return the indexes of a report's entrants by falling score, with those that had none last."""
    scores = [-1 if row["score"] is None else row["score"] for row in report["entrants"]]
    return sorted(range(len(scores)), key=lambda index: -scores[index])


def spreadsheet_rows(report: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the rows that `--csv` prints: the entrants, best first, and then the skipped ones."""
    rows = []
    for entrant in (report["entrants"][index] for index in best_first(report)):
        low, high = entrant["interval"] if entrant["games"] else (None, None)
        row = {name: value for name, value in entrant.items() if name != "interval"}
        rows.append({**row, "interval_low": low, "interval_high": high, "skipped": None})
    blank = dict.fromkeys(rows[0]) | dict.fromkeys(
        ("games", "wins", "draws", "losses", "faults"), 0
    )
    return rows + [
        {**blank, "name": skipped["name"], "skipped": skipped["why"].splitlines()[0]}
        for skipped in report["skipped"]
    ]


def reproduce_command(config: ArenaConfig, schedule: ArenaSchedule, number: int) -> str:
    """Return the shell command that plays one game of this run again."""
    entrants = [
        f"{config.labels[index]}={bot}" if index in config.labels else bot
        for index, bot in enumerate(config.entrants)
    ]
    words = ["quatro", "arena", *entrants, f"--seed={config.seed}", "--game", str(number)]
    words += ["--move-seconds", str(config.move_seconds)]
    if config.start_seconds != ArenaConfig.start_seconds:
        words += ["--start-seconds", str(config.start_seconds)]
    if schedule.players != schedule.entrants:
        words += ["--players", str(schedule.players)]
    if schedule.gauntlet:
        words.append("--gauntlet")
    return shlex.join(words)


def _entrant_row(config: ArenaConfig, index: int, tally: ArenaTally) -> dict[str, Any]:
    """Return one entrant's row of the report."""
    bot, result, score = config.entrants[index], tally.results[index], tally.score(index)
    return {
        "name": config.name_of(index),
        "games": result.games,
        "wins": result.wins,
        "draws": result.draws,
        "losses": result.games - result.wins - result.draws,
        "score": score,
        "interval": (0.0, 1.0) if score is None else wilson_interval(score, result.games),
        "ms_per_move": 1000 * result.seconds / max(1, result.moves),
        "clock": "wall" if is_program(bot) or is_endpoint(bot) else "cpu",
        "faults": result.faults,
    }


def _schedule_coverage(schedule: ArenaSchedule, games: int) -> dict[str, Any]:
    """Return the report's `schedule`: how evenly the games cover the groups and seat orders."""
    return {
        "players": schedule.players,
        "gauntlet": schedule.gauntlet,
        "groups": schedule.group_count,
        "groups_met": min(games, schedule.group_count),
        "orders": schedule.cycle_length,
        "orders_met": min(games, schedule.cycle_length),
        "even": games % schedule.cycle_length == 0,
    }


def _sprt_summary(sprt: Sprt) -> dict[str, Any]:
    """Return the report's `sprt`, which holds the sequential test's state and verdict."""
    return {**asdict(sprt), "threshold": LLR_THRESHOLD, "verdict": sprt.verdict}
