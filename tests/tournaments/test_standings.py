"""Points, tie-breaks and ranks: published examples, and properties."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quatro.tournaments.pairings import Pairing
from quatro.tournaments.standings import TournamentTally, compute_tallies, ranks

repeatable = settings(max_examples=100, derandomize=True, deadline=None, database=None)
systems = st.sampled_from(["round_robin", "swiss"])
NAMES, GAMES = "abcde", 3
# What each letter of a pairing's scores gives its first name and its second.
WORTH = {
    "1": (1, 0),
    "+": (1, 0),
    "0": (0, 1),
    "-": (0, 1),
    "=": (0.5, 0.5),
    "x": (0, 0),
    "n": (0, 0),
}

# The 16-player Swiss of Mario Held, "Exercises in Tie-Breaking" (FIDE, rev. 2403220900), section
# 2.1. Its figures are at second hand, from the tests of the libraries gnutterts/chesspairing (the
# results and Buchholz) and gacrux (Sonneborn-Berger). Each line is a round. Its byes are worth
# other amounts than ours, so here they are games against a stand-in, player 0.
HELD_ROUNDS = """
    1>9  2>10  3=11  4>12  13>5  14>6  7>15   8=16
    1=13 2>7   3>6   15>5  8>14  10>9  16>11  4=0   12>0
    1=2  3>8   4>13  5>11  16>7  15>10 12>14  6>0   9=0
    1>15 2>16  3=4   5=7   6>10  8>13  11>9
    1=4  2=3   5>10  6>8   11>7  14>13 16>15  9>0
"""
HELD_POINTS = [3.5, 4, 3.5, 3.5, 2.5, 3, 1.5, 2.5, 1.5, 1, 2.5, 2, 1.5, 2, 2, 3.5]


def pairing(names, scores):
    return Pairing(round=1, board=0, names=list(names), scores=scores)


def held_tallies(system):
    pairings = [
        pairing(game.split(">"), "1") if ">" in game else pairing(game.split("="), "=")
        for game in HELD_ROUNDS.split()
    ]
    return compute_tallies(pairings, system=system, games=1)


@st.composite
def events(draw):
    """The pairings of a tournament at any stage, with byes."""
    pairs = draw(st.lists(st.sampled_from(list(combinations(NAMES, 2))), unique=True))
    scores = st.text(list(WORTH), max_size=GAMES)
    byes = draw(st.lists(st.sampled_from(NAMES), unique=True))
    played = [pairing(draw(st.permutations(pair)), draw(scores)) for pair in pairs]
    return draw(st.permutations(played + [pairing([name], "b") for name in byes]))


def taken(name, of):
    return sum(WORTH[score][of.names.index(name)] for score in of.scores)


def test_sonneborn_berger_as_in_senseis_library():
    """The example on its page "Sonneborn-Berger" (senseis.xmp.net, snapshot of 2003-08-25)."""
    results = {"AB": "10", "AC": "11", "AD": "10", "BC": "10", "BD": "11", "CD": "11"}
    tallies = compute_tallies(
        [pairing(*each) for each in results.items()], system="round_robin", games=2
    )
    ordered = [tallies[name] for name in "ABCD"]
    assert [(each.points, each.tiebreak) for each in ordered] == [(4, 11), (4, 9), (3, 6), (1, 4)]


def test_buchholz_as_in_helds_exercises_1_to_4():
    tallies = held_tallies("swiss")
    assert [tallies[str(player)].points for player in range(1, 17)] == HELD_POINTS
    # Not players 4 and 11: FIDE has rules of its own for a round that one did not play.
    published = {"1": 12.5, "2": 13, "3": 15.5, "5": 8.5, "8": 13.5, "16": 12.5}
    assert {player: tallies[player].tiebreak for player in published} == published


def test_sonneborn_berger_with_draws_as_in_helds_exercise_11():
    tallies = held_tallies("round_robin")
    published = {"1": 8, "3": 10.5, "16": 7.25}  # not player 4, who had a bye
    assert {player: tallies[player].tiebreak for player in published} == published


@repeatable
@given(events(), systems)
def test_points_and_tiebreaks_follow_their_definitions(pairings, system):
    tallies = compute_tallies(pairings, system=system, games=GAMES)
    for name in NAMES:
        own = [each for each in pairings if name in each.names]
        begun = [each for each in own if len(each.names) == 2 and each.scores]
        has_bye = system == "swiss" and any(len(each.names) == 1 for each in own)
        points = sum(taken(name, each) for each in begun) + has_bye * GAMES / 2
        assert tallies[name].points == points
        assert tallies[name].tiebreak == sum(
            tallies[rival].points * (1 if system == "swiss" else taken(name, each))
            for each in begun
            for rival in each.names
            if rival != name
        )


@repeatable
@given(events(), systems)
def test_wins_draws_and_losses_add_up(pairings, system):
    tallies = compute_tallies(pairings, system=system, games=GAMES).values()
    scores = "".join(each.scores for each in pairings)
    decided = sum(map(scores.count, "10+-"))
    assert sum(each.wins for each in tallies) == decided
    assert sum(each.draws for each in tallies) == 2 * scores.count("=")
    assert sum(each.losses for each in tallies) == decided + 2 * scores.count("n")


@pytest.mark.parametrize(("system", "points"), [("swiss", 1.5), ("round_robin", 0)])
def test_a_bye_is_no_game_and_adds_nothing_to_a_tiebreak(system, points):
    assert compute_tallies([pairing("a", "b")], system=system, games=3) == {
        "a": TournamentTally(points=points)
    }


@repeatable
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2), st.integers(0, 2))))
def test_a_rank_is_one_more_than_the_number_ahead(rows):
    rows.sort(reverse=True)
    assert ranks(rows) == [1 + sum(other > row for other in rows) for row in rows]
