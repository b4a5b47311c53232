"""Simulate the error rates and the length of the arena's sequential test."""

from math import ceil, sqrt
from random import Random
from statistics import NormalDist, fmean
from typing import NamedTuple

from quatro.arena.statistics import ERROR_RATE, Sprt

RUNS = 10_000


class Case(NamedTuple):
    """The bounds of a sequential test, and the kind of games that it is simulated on."""

    low: float
    high: float
    draws: float = 0  # This share of the games is drawn.
    edge: float = 0  # Opening adds this to the score, and going second takes it away.


CASES = (
    Case(0.50, 0.55),
    Case(0.50, 0.55, draws=0.03),
    Case(0.50, 0.55, draws=0.30),
    Case(0.50, 0.55, edge=0.20),
    Case(0.45, 0.55, draws=0.03),
    Case(0.50, 0.70, draws=0.50),
    Case(0.20, 0.80),
    Case(0.20, 0.80, draws=0.30),
    Case(0.50, 0.99),
    Case(0.90, 0.95, draws=0.03),
    Case(0.02, 0.30, edge=0.02),
)


def simulate(case: Case, score: float, runs: int) -> list[Sprt]:
    """Return `runs` sequential tests, each played to its verdict by a bot of this true score."""
    random = Random(f"{case} {score}")
    wins = (score + case.edge - case.draws / 2, score - case.edge - case.draws / 2)
    tests = [Sprt(case.low, case.high) for _ in range(runs)]
    for test in tests:
        while test.verdict == "undecided":
            for win in wins:
                roll = random.random()
                test.add(1 if roll < win else 0.5 if roll < win + case.draws else 0)
    return tests


def verdict_share(tests: list[Sprt], verdict: str) -> float:
    """Return the fraction of the tests that ended with this verdict."""
    return fmean(test.verdict == verdict for test in tests)


def mean_games(tests: list[Sprt]) -> float:
    """Return the mean number of games that the tests took."""
    return fmean(test.games for test in tests)


def fixed_games(case: Case) -> int:
    """Return how many games a test of fixed length would need for the same 5% error rates.

    This uses the normal approximation, and assumes that the draws and the edge are known.
    """
    spreads = (
        sqrt(score * (1 - score) - case.draws / 4 - case.edge**2) for score in (case.low, case.high)
    )
    return ceil((NormalDist().inv_cdf(1 - ERROR_RATE) * sum(spreads) / (case.high - case.low)) ** 2)


def main() -> None:
    print(
        "| bounds | draws | opener's edge | `better` at LOW | `not_better` at HIGH "
        "| games at LOW | halfway | at HIGH | a fixed run |"
    )
    print("|---" * 9 + "|")
    for case in CASES:
        at_low, at_high = simulate(case, case.low, RUNS), simulate(case, case.high, RUNS)
        halfway = simulate(case, (case.low + case.high) / 2, RUNS // 5)
        cells = (
            f"{case.low:.2f},{case.high:.2f}",
            f"{case.draws:.0%}",
            f"{case.edge:.0%}",
            f"{verdict_share(at_low, 'better'):.1%}",
            f"{verdict_share(at_high, 'not_better'):.1%}",
            *(f"{mean_games(tests):,.0f}" for tests in (at_low, halfway, at_high)),
            f"{fixed_games(case):,}",
        )
        print(f"| {' | '.join(cells)} |", flush=True)
