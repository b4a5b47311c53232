import pytest

from quatro.rules import Sight
from quatro.views import projection
from tests.support.tables import table_after


@pytest.mark.parametrize(
    ("seat", "gone", "rivals"), [(2, [], [3, 0, 1]), (2, [3], [0, 1]), (0, [1, 3], [2])]
)
def test_rivals_are_those_still_in_from_the_next_to_move(seat, gone, rivals):
    table, _ = table_after("R0 / G1 / B3 / Y5")
    for leaver in gone:
        table.leave(leaver, 0)
    assert Sight.of(projection.game(table, seat)).rivals() == rivals
