"""A move is tried on a copy. If its commit fails, the table that others share must be as it was."""

from random import Random

from quatro.model import codec
from tests.support.tables import table_after


def test_playing_on_a_copy_leaves_the_original_alone():
    table, _ = table_after("R2 / Y5", "R0|R4|R5", draws="B0 B1", rounds=3)
    choose = Random(0).choice
    while not table.result:
        before, copy = codec.dump_play(table), table.copy()
        assert codec.dump_play(copy) == before
        copy.play(copy.turn, choose(copy.match.round.legal_moves()), now=0)
        assert codec.dump_play(table) == before
        table = copy
    assert any(table.match.scores)
