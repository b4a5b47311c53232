"""Compare random play in the rules engine with the tests' cell-by-cell implementation."""

import time
from collections.abc import Callable
from random import Random
from typing import Any

from quatro.rules import Round
from tests.support.oracle import OracleRound


def moves_a_second(deal: Callable[..., Any]) -> float:
    """Play 500 random rounds that `deal` starts, and return the moves for each CPU second."""
    random, moves, started = Random(1), 0, time.process_time()
    for _ in range(500):
        state = deal(2, 0, random.randrange)
        while not state.over:
            state.play(random.choice(state.legal_moves()))
            moves += 1
    return moves / (time.process_time() - started)


def main() -> None:
    rules, oracle = moves_a_second(Round.deal), moves_a_second(OracleRound)
    print(f"  {rules:,.0f} moves a second against {oracle:,.0f}: {rules / oracle:.1f}x")
