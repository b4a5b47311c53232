from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quatro.rules import EXCHANGES, PLACES, SWAPS, TILES, Draws, IllegalMove, Round
from quatro.rules.tiles import tile_codes
from tests.support.oracle import OracleRound
from tests.support.positions import named

EVERY_MOVE = {*(move for moves in PLACES for move in moves), *SWAPS, *EXCHANGES}


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(players=st.integers(2, 4), seed=st.integers(0, 10**6), avoid_wins=st.booleans())
def test_random_rounds_agree_with_the_oracle(players, seed, avoid_wins):
    random = Random(seed)
    state = Round.deal(players, seed % players, Draws(str(seed)))
    oracle = OracleRound(players, seed % players, Draws(str(seed)))
    for _ in range(1500):  # three moves in each of 500 turns
        legal = state.legal_moves()
        assert [move.to_dict() for move in legal] == oracle.legal_moves()
        assert [move for move in EVERY_MOVE.difference(legal) if not is_refused(state, move)] == []
        # Avoiding wins leads to full boards, empty bags and draws.
        quiet = [move for move in legal if not wins(state, move)]
        move = random.choice(quiet if avoid_wins and quiet else legal)
        state.play(move)
        oracle.play(move.to_dict())
        assert named(state.board.columns) == oracle.board
        assert [tile_codes(hand) for hand in state.hands] == oracle.hands
        assert (state.over, state.winner, state.turn) == (oracle.over, oracle.winner, oracle.turn)
        held = [tile for hand in state.hands for tile in hand]
        assert sorted([*state.board.tiles(), *held, *state.bag]) == list(TILES)
        if state.over:
            return
    pytest.fail("The round never ended")


def is_refused(state, move):
    """`pytest.raises` would cost more than the rules do."""
    try:
        state.play(move)
    except IllegalMove:
        return True
    return False


def wins(state, move):
    trial = state.copy()
    trial.chance = Random(0).randrange
    trial.play(move)
    return trial.winner is not None
