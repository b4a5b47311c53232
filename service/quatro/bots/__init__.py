"""The service's built-in bots.

A bot is a function that chooses a move. It gets one seat's Sight and a source of chance, and
nothing else.
"""

from collections.abc import Callable
from random import Random
from typing import TypeAlias

from quatro.bots.expert import choose_expert_move
from quatro.bots.levels import Level
from quatro.bots.simple import choose_careful_move, choose_casual_move, choose_random_move
from quatro.rules import Move, Sight

Strategy: TypeAlias = Callable[[Sight, Random], Move]

STRATEGIES: dict[Level, Strategy] = {
    "random": choose_random_move,
    "casual": choose_casual_move,
    "careful": choose_careful_move,
    "expert": choose_expert_move,
}
