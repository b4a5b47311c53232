"""The floor for the arena's speed: two built-in bots that play on the rules engine alone.

Run it as `python -m benchmarks.bare_games GAMES LEVEL LEVEL`. There is no referee, no log of events
and no process for an entrant.
"""

import sys
from collections.abc import Sequence
from random import Random

from quatro.bots import STRATEGIES, Strategy
from quatro.rules import Round, Sight


def play_games(strategies: Sequence[Strategy], count: int) -> None:
    """Play `count` one-round games between the strategies, which take turns to open."""
    random = Random()
    for number in range(count):
        state = Round.deal(len(strategies), number % len(strategies), random.randrange)
        while not state.over:
            sight = Sight(
                seat=state.turn,
                turn=state.turn,
                board=state.board,
                hand=tuple(state.hands[state.turn]),
                hand_sizes=tuple(map(len, state.hands)),
                owes_swap=state.owes_swap,
            )
            state.play(strategies[state.turn](sight, random))


if __name__ == "__main__":
    by_name = {str(level): strategy for level, strategy in STRATEGIES.items()}
    play_games([by_name[name] for name in sys.argv[2:]], int(sys.argv[1]))
