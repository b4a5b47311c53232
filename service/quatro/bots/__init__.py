"""The service's bots. Each gets one seat's Sight and a source of chance, and nothing else."""

from collections.abc import Callable
from random import Random
from typing import TypeAlias

from quatro.bots.expert import expert
from quatro.bots.levels import Level
from quatro.bots.simple import any_move, careful, casual
from quatro.rules import Move, Sight

Strategy: TypeAlias = Callable[[Sight, Random], Move]

STRATEGIES: dict[Level, Strategy] = {
    "random": any_move,
    "casual": casual,
    "careful": careful,
    "expert": expert,
}
