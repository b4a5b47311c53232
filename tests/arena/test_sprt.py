from collections import defaultdict
from itertools import product

import pytest

from benchmarks.sprt import CASES, Case, fixed_games, mean_games, simulate
from quatro.arena.statistics import Sprt


def chances(case, score):
    """Each verdict's exact chance, from every way in which the games can go."""
    going, ended = {0.0: (1.0, Sprt(case.low, case.high))}, defaultdict(float)
    seats = [
        {1: mean - case.draws / 2, 0.5: case.draws, 0: 1 - mean - case.draws / 2}
        for mean in (score + case.edge, score - case.edge)
    ]
    while sum(chance for chance, _ in going.values()) > 1e-5:
        before, going = going, {}
        for (points, (chance, test)), first, second in product(before.items(), *seats):
            if not (reached := chance * seats[0][first] * seats[1][second]):
                continue
            after = Sprt(test.low, test.high, test.games, test.llr)
            after.add(first)
            after.add(second)
            if after.verdict == "undecided":
                total = points + first + second
                going[total] = (going.get(total, [0])[0] + reached, after)
            else:
                ended[after.verdict] += reached
    return ended


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, marks=[pytest.mark.slow] if case.high - case.low < 0.15 else [])
        for case in CASES
    ],
    ids=str,
)
def test_both_error_rates_hold(case):
    at_low, at_high = chances(case, case.low), chances(case, case.high)
    assert at_low["better"] <= 0.05 and at_low["not_better"] > 0.949
    assert at_high["not_better"] <= 0.05 and at_high["better"] > 0.949


def test_it_needs_clearly_fewer_games_than_a_fixed_run():
    case = Case(0.50, 0.55, draws=0.03)
    for score in (case.low, case.high):
        assert mean_games(simulate(case, score, 300)) < 0.65 * fixed_games(case)


def test_it_waits_until_both_have_opened_equally_often():
    test = Sprt(0.01, 0.5)
    test.add(1)
    assert test.verdict == "undecided"
    test.add(0)
    assert test.verdict == "better"
