"""How sure a score is: its confidence interval, and a test that stops as soon as it can."""

from dataclasses import dataclass
from math import log, sqrt
from typing import Literal, TypeAlias

Verdict: TypeAlias = Literal["better", "not_better", "undecided"]

Z_95 = 1.959964
ERROR_RATE = 0.05
# Ville's inequality makes this a guarantee. Wald's usual log(19) is only an approximation.
THRESHOLD = log(1 / ERROR_RATE)


def wilson_interval(share: float, games: int) -> tuple[float, float]:
    """Wilson's, which stays honest near 0 and 1. Draws make it a little wider than it need be."""
    pull = Z_95**2 / games
    middle = (share + pull / 2) / (1 + pull)
    half = Z_95 * sqrt(share * (1 - share) / games + pull / (4 * games)) / (1 + pull)
    return max(0.0, middle - half), min(1.0, middle + half)


@dataclass
class Sprt:
    """Wald's sequential probability ratio test of a score.

    A draw counts as half a win and half a loss, which can only lower the error rates.
    """

    low: float
    high: float
    games: int = 0
    llr: float = 0.0  # the log of the likelihood ratio, `high` over `low`

    def add(self, points: float) -> None:
        for_a_win = log(self.high) - log(self.low)
        for_a_loss = log(1 - self.high) - log(1 - self.low)
        self.llr += points * for_a_win + (1 - points) * for_a_loss
        self.games += 1

    @property
    def verdict(self) -> Verdict:
        # After an odd game one entrant has opened more often, which could pass for strength.
        if self.games % 2 or abs(self.llr) < THRESHOLD:
            return "undecided"
        return "better" if self.llr > 0 else "not_better"
