"""Seeded events with absences and withdrawals, against a recount from their games."""

from collections import Counter, defaultdict
from random import Random

import pytest

from quatro.api.resources.tournament_responses import tournament_game_view, tournament_view
from quatro.tournaments import codec
from quatro.tournaments.following import list_fixtures
from quatro.tournaments.rounds import GameReport, TournamentRounds
from quatro.tournaments.tournament import Tournament, TournamentOptions
from quatro.views.text.tournaments import tournament_text
from tests.faults.tournament_recount import rank_of


class Event:
    """It plays a tournament out, and keeps its own account of who did what."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        self.terms = TournamentOptions(
            system=random.choice(["swiss", "round_robin"]),
            rounds=random.choice([None, random.randint(1, 10)]),
            games=random.choice([1, 1, 2, 3]),
        )
        self.names = [f"p{number}" for number in range(random.randint(2, 10))]
        absence, self.leaving = random.choice([0, 0, 0.3, 1]), random.choice([0, 0, 0.05, 0.3])
        self.away = {name for name in self.names if random.random() < absence}
        self.forgetful = random.choice([0, 0, 0.2])
        self.came, self.moved, self.removed, self.results = set(), set(), set(), {}
        self.tournament = Tournament(
            id="id",
            name="Cup",
            organiser="org",
            terms=self.terms,
            secret=str(seed),
            client="",
            created_at=0,
        )
        for name in self.names:
            self.tournament.enter(name)
        self.tournament.start("org")
        self.announced = self.tournament.rounds
        self.rounds = TournamentRounds(self.tournament, [])
        while self.tournament.status == "playing":
            for pairing in self.rounds.ready_pairings():
                self.rounds.begin_game(pairing)
            for game_id, pairing in self.rounds.active_pairings().items():
                self._maybe_withdraw()
                self.rounds.record_result(pairing, self._play(game_id, pairing))
            self.rounds.advance(0)

    def _maybe_withdraw(self):
        if self.random.random() < self.leaving:
            name = self.random.choice(self.names)
            self.tournament.withdraw(name, by := self.random.choice([name, "org"]))
            if by == "org":
                self.removed.add(name)

    def _play(self, game_id, pairing):
        """Notes the seats' outcomes in `results`."""
        random, seats = self.random, pairing.seats(len(pairing.scores))
        if all(self.tournament.entrants[name].withdrawn for name in seats):
            self.results[game_id] = ("losses", "losses")
            return GameReport(None, aborted=True)
        there = [name not in self.away and random.random() >= self.forgetful for name in seats]
        self.came.update(name for name, is_there in zip(seats, there, strict=True) if is_there)
        if not there[0]:
            self.rounds.mark_attended(seats[1:] * there[1])
            report = GameReport(1, no_shows=[0])
        elif not there[1]:
            report = GameReport(0, moved=[0], no_shows=[1])
        else:
            report = GameReport(random.choice([0, 0, 1, 1, None]), moved=[0, 1])
        self.moved.update(seats[seat] for seat in report.moved)
        outcomes = {0: ("wins", "losses"), 1: ("losses", "wins"), None: ("draws", "draws")}
        self.results[game_id] = outcomes[report.winner]
        return report

    def shown(self):
        """As it is after a trip through its stored form."""
        stored = {"format": "1", **codec.dump(self.tournament, {})}
        games = [
            tournament_game_view(self.rounds, fixture) for fixture in list_fixtures(self.rounds)
        ]
        return tournament_view(codec.load("id", stored)), games

    def recount(self, games):
        rows = {name: Counter() for name in self.names}
        taken = defaultdict(Counter)
        is_swiss = self.terms.system == "swiss"
        for game in games:
            names = game["names"]
            if len(names) == 1:
                rows[names[0]]["points"] += (
                    (is_swiss and names[0] in self.came) * self.terms.games / 2
                )
                continue
            walkover = ["wins" if seat == game["winner"] else "losses" for seat in (0, 1)]
            for seat, outcome in enumerate(self.results.get(game["game"], walkover)):
                name = names[seat]
                outcome = outcome if name in self.came else "losses"
                assert (game["winner"] == seat) == (outcome == "wins")
                points = {"wins": 1, "draws": 0.5, "losses": 0}[outcome]
                rows[name].update({outcome: 1, "points": points})
                taken[name][names[1 - seat]] += points
        for name, row in rows.items():
            for rival, points in taken[name].items():
                row["tiebreak"] += rows[rival]["points"] * (1 if is_swiss else points)
        scores = {n: (n not in self.removed, r["points"], r["tiebreak"]) for n, r in rows.items()}
        for name, row in rows.items():
            row["rank"] = rank_of(name, scores, lambda a, b: taken[a][b] - taken[b][a])
        return rows


def check(event):
    """Returns how first place was decided."""
    shown, games = event.shown()
    rows, standings = event.recount(games), shown["standings"]
    for standing in standings:
        name = standing["name"]
        for column in ("rank", "points", "wins", "draws", "losses", "tiebreak"):
            assert standing[column] == rows[name][column], (name, column)
        assert standing["removed"] == (name in event.removed)
        assert name in event.came or standing["points"] == 0
    assert [each["rank"] for each in standings] == sorted(row["rank"] for row in rows.values())

    meetings = Counter(frozenset(game["names"]) for game in games)
    assert all(n == (event.terms.games if len(names) == 2 else 1) for names, n in meetings.items())
    if event.terms.system == "round_robin" or not any(each["withdrawn"] for each in standings):
        assert shown["rounds"] == event.announced
        assert len(meetings) == event.announced * ((len(standings) + 1) // 2)

    stayed = [each for each in standings if not each["removed"]]
    leaders = [each["name"] for each in stayed if each["rank"] == 1 and each["points"]]
    if event.moved:
        assert shown["winners"] == leaders
    else:
        assert set(shown["winners"]) <= event.came.intersection(leaders)
    if len(shown["winners"]) != 1:
        assert shown["decided_by"] is None
        return "shared" if shown["winners"] else "no one"
    first, second, *_ = [*stayed, {"points": None}]
    if first["points"] != second["points"]:
        decider, words = "points", "wins."
    elif first["tiebreak"] == second["tiebreak"]:
        decider, words = "head_to_head", "wins on the games between"
    elif event.terms.system == "swiss":
        decider, words = "buchholz", "wins on the Buchholz"
    else:
        decider, words = "sonneborn_berger", "wins on the Sonneborn-Berger"
    if first["rank"] != second.get("rank"):
        assert shown["decided_by"] == decider
        assert f"{first['name']} {words}" in tournament_text(shown, [], {}, "", needs_code=False)
    return decider


@pytest.mark.parametrize(
    "seeds", [range(500), pytest.param(range(500, 5000), marks=pytest.mark.slow)]
)
def test_standings_and_winners_agree_with_a_recount(seeds):
    endings = set()
    for seed in seeds:
        print("seed", seed)  # the last one is that of a failure
        endings.add(check(Event(seed)))
    assert endings == {"points", "buchholz", "sonneborn_berger", "head_to_head", "shared", "no one"}
