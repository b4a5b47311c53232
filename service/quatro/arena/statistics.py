"""Measures how sure a score is, with a confidence interval and a test that can stop a run early."""

from dataclasses import dataclass
from math import log, sqrt
from typing import Literal, TypeAlias

Verdict: TypeAlias = Literal["better", "not_better", "undecided"]

Z_95 = 1.959964
ERROR_RATE = 0.05
# By Ville's inequality this threshold guarantees the error rate. Wald's usual log(19) is only an
# approximation.
LLR_THRESHOLD = log(1 / ERROR_RATE)


def wilson_interval(score: float, games: int) -> tuple[float, float]:
    """Return the bounds of the 95% confidence interval for a score, from 0 to 1, over `games`.

    Wilson's interval stays accurate near 0 and 1. Draws make it a little wider than it need be.
    """
    correction = Z_95**2 / games
    middle = (score + correction / 2) / (1 + correction)
    half_width = (
        Z_95 * sqrt(score * (1 - score) / games + correction / (4 * games)) / (1 + correction)
    )
    return max(0.0, middle - half_width), min(1.0, middle + half_width)


@dataclass
class Sprt:
    """Wald's sequential probability ratio test of whether a score is `low` or `high`.

    A draw counts as half a win and half a loss, which can only lower the error rates.
    """

    low: float
    high: float
    games: int = 0
    llr: float = 0.0  # This is the log of the likelihood ratio, `high` over `low`.

    def add(self, points: float) -> None:
        """Update the test with one game's points: 1 for a win, 0.5 for a draw or 0 for a loss."""
        win_llr = log(self.high) - log(self.low)
        loss_llr = log(1 - self.high) - log(1 - self.low)
        self.llr += points * win_llr + (1 - points) * loss_llr
        self.games += 1

    @property
    def verdict(self) -> Verdict:
        """The test's conclusion so far: "better" favours `high`, and "not_better" favours `low`."""
        # After an odd game one entrant has opened more often, which could pass for strength.
        if self.games % 2 or abs(self.llr) < LLR_THRESHOLD:
            return "undecided"
        return "better" if self.llr > 0 else "not_better"
