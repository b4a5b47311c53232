import pytest

from quatro.rules import Sight
from quatro.views import projection
from tests.support.games import game_after


@pytest.mark.parametrize(
    ("seat", "gone", "rivals"), [(2, [], [3, 0, 1]), (2, [3], [0, 1]), (0, [1, 3], [2])]
)
def test_rivals_are_those_still_in_from_the_next_to_move(seat, gone, rivals):
    game, _ = game_after("R0 / G1 / B3 / Y5")
    for leaver in gone:
        game.leave(leaver, 0)
    assert Sight.of(projection.game_view(game, seat)).rivals() == rivals
