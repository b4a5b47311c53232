"""A tournament's standings from its replays alone, with none of the service's standings code."""

import json
from collections import Counter, defaultdict

from quatro.replays.verification import verify

COLUMNS = ("rank", "points", "games", "wins", "draws", "losses", "tiebreak")


def replays_of(cup):
    """Past the client's check against the spec, which is slow for thousands."""
    response = cup.api.http.get(f"{cup.api.url}{cup.path}/replays").raise_for_status()
    return [json.loads(line) for line in response.text.splitlines()]


def names_in(replay):
    return tuple(seat["name"] for seat in replay["seats"])


def rank_of(name, scores, margin):
    """`margin` is one's wins less losses against another. It parts those who are level."""
    rank = 1
    while True:
        rank += sum(score > scores[name] for score in scores.values())
        level = [each for each in scores if scores[each] == scores[name]]
        scores = {one: sum(margin(one, other) for other in level) for one in level}
        if len(set(scores.values())) == 1:
            return rank


def recount(replays, *, system, rounds, games):
    """By name. It takes every pairing to have been played out, with no walkover."""
    rows, taken = defaultdict(Counter), defaultdict(Counter)
    for replay in replays:
        verify(replay)
        names, winners = names_in(replay), replay["result"]["winners"]
        for seat, name in enumerate(names):
            outcome = "wins" if seat in winners else "losses" if winners else "draws"
            points = {"wins": 1, "draws": 0.5, "losses": 0}[outcome]
            rows[name].update({"games": 1, outcome: 1, "points": points})
            taken[name][names[1 - seat]] += points
    if system == "swiss":
        for name, row in rows.items():
            byes = rounds - len(taken[name])
            row["points"] += byes * games / 2
    for name, row in rows.items():
        for rival, points in taken[name].items():
            row["tiebreak"] += rows[rival]["points"] * (1 if system == "swiss" else points)
    scores = {name: (row["points"], row["tiebreak"]) for name, row in rows.items()}
    for name, row in rows.items():
        row["rank"] = rank_of(
            name, scores, lambda one, other: taken[one][other] - taken[other][one]
        )
    return {name: {column: row[column] for column in COLUMNS} for name, row in rows.items()}


def check_standings(tournament, replays):
    """Raises unless the replays are the games that were due, and add up to the standings."""
    system, games = (tournament["options"][name] for name in ("system", "games"))
    rounds = tournament["rounds"]
    meetings = Counter(frozenset(names_in(replay)) for replay in replays)
    due = rounds * (tournament["entrants"] // 2)
    if len(meetings) != due or set(meetings.values()) != {games}:
        raise AssertionError(f"{due} pairings of {games} games were due, not {meetings}")

    counted = recount(replays, system=system, rounds=rounds, games=games)
    shown = {
        row["name"]: {column: row[column] for column in COLUMNS} for row in tournament["standings"]
    }
    for name in shown.keys() | counted.keys():
        if shown.get(name) != counted.get(name):
            raise AssertionError(f"{name} has {shown.get(name)}, not {counted.get(name)}")
