"""The service's bots. Each gets one seat's Sight and a source of chance, and nothing else."""

from collections.abc import Callable
from random import Random
from typing import TypeAlias

from quatro.bots.expert import expert
from quatro.bots.simple import any_move, careful
from quatro.rules import Move, Sight

Strategy: TypeAlias = Callable[[Sight, Random], Move]

STRATEGIES: dict[str, Strategy] = {"random": any_move, "careful": careful, "expert": expert}
LEVELS = tuple(STRATEGIES)
