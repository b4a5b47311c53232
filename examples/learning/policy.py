"""A network with one hidden layer, which gives each legal action a score."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from features import FEATURES, Floats, describe

from quatro.env import Observation

HIDDEN = 32
WEIGHTS = Path(__file__).with_name("weights.npz")


@dataclass
class Policy:
    inner: Floats
    outer: Floats

    @staticmethod
    def untrained(random: np.random.Generator) -> Policy:
        """Every score is 0, so it starts by knowing nothing."""
        inner = random.normal(0, FEATURES**-0.5, (FEATURES, HIDDEN)).astype(np.float32)
        return Policy(inner, np.zeros(HIDDEN, np.float32))

    @staticmethod
    def load() -> Policy:
        if not WEIGHTS.exists():
            raise FileNotFoundError(f"There is no {WEIGHTS} yet: run train.py first")
        with np.load(WEIGHTS) as saved:
            return Policy(saved["inner"], saved["outer"])

    def save(self) -> None:
        np.savez(WEIGHTS, inner=self.inner, outer=self.outer)

    def scores(self, features: Floats) -> Floats:
        return self._hidden(features) @ self.outer

    def best(self, observation: Observation) -> int:
        actions, features = describe(observation)
        return int(actions[self.scores(features).argmax()])

    def gradients(self, features: Floats, slopes: Floats) -> list[Floats]:
        """Of `slopes @ scores(features)`, for `inner` and `outer`."""
        hidden = self._hidden(features)
        inner_slopes = np.outer(slopes, self.outer) * (hidden > 0)
        return [features.T @ inner_slopes, slopes @ hidden]

    def _hidden(self, features: Floats) -> Floats:
        return (features @ self.inner).clip(min=0)
