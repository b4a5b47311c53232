"""A move is tried on a copy. If its commit fails, the game that others share must be as it was."""

from random import Random

from quatro.model import codec
from tests.support.games import game_after


def test_playing_on_a_copy_leaves_the_original_alone():
    game, _ = game_after("R2 / Y5", "R0|R4|R5", draws="B0 B1", rounds=3)
    choose = Random(0).choice
    while not game.result:
        before, copy = codec.dump_play(game), game.copy()
        assert codec.dump_play(copy) == before
        copy.play(copy.turn, choose(copy.match.round.legal_moves()), now=0)
        assert codec.dump_play(game) == before
        game = copy
    assert any(game.match.scores)
