"""What the games add up to. It keeps sums and no games, so it does not grow with a run."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from quatro.arena.plan import Fault, Played
from quatro.arena.schedule import Schedule
from quatro.arena.sprt import Sprt

MOST_FAULTS = 20  # beyond these, only an entrant's first is kept


@dataclass
class Standing:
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


class Tally:
    def __init__(self, schedule: Schedule, sprt: Sprt | None = None) -> None:
        self.schedule, self.sprt = schedule, sprt
        self.games = 0
        self.standings = [Standing() for _ in range(schedule.entrants)]
        self.pairs: defaultdict[tuple[int, int], Meetings] = defaultdict(Meetings)
        self.faults: list[Fault] = []

    @property
    def is_decided(self) -> bool:
        return self.sprt is not None and self.sprt.verdict != "undecided"

    def score(self, entrant: int) -> float | None:
        standing = self.standings[entrant]
        if not standing.games:
            return None
        return (standing.wins + standing.draws / self.schedule.players) / standing.games

    def add(self, game: Played) -> None:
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


def _points(game: Played, entrant: int) -> float:
    if game.is_lost_by(entrant):
        return 0
    return 1 if game.winner == entrant else 1 / len(game.seats)
