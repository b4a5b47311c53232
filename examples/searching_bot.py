"""Tries each move in sampled deals, and sees who could win next."""

import random

from quatro.rules import Move, Round, Sight
from quatro_sdk import Game, run_bot

DEALS = 6


def choose(game: Game) -> Move:
    sight = Sight.of(game)
    deals = [sight.sample(random.Random(game.version * DEALS + index)) for index in range(DEALS)]
    return max(deals[0].legal_moves(), key=lambda move: sum(value(deal, move) for deal in deals))


def value(state: Round, move: Move) -> int:
    """1 if the move wins, -1 if the next player then can."""
    mover, state = state.turn, after(state, move)
    if state.over:
        return int(state.winner == mover)
    return (1 if state.turn == mover else -1) * can_win(state)


def can_win(state: Round) -> bool:
    for move in state.legal_moves():
        tried = after(state, move)
        if tried.winner is not None or (tried.owes_swap and can_win(tried)):
            return True
    return False


def after(state: Round, move: Move) -> Round:
    state = state.copy()
    state.play(move)
    return state


if __name__ == "__main__":
    print(run_bot(choose, name="Searching Sam", bots=["careful"]).result)
