from operator import setitem

import pytest

from quatro.errors import Damaged
from quatro.games import soundness
from tests.support.games import game_after

DAMAGES = {
    "lost": lambda state: state.bag.pop(),
    "doubled": lambda state: state.bag.append(state.hands[1][0]),
    "replaced by another": lambda state: setitem(state.bag, 0, state.hands[1][0]),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_game_is_damaged_unless_it_has_each_tile_once(damage):
    game, _ = game_after("R2 / Y5", "R0", draws="B0")
    soundness.check(game)
    DAMAGES[damage](game.match.round)
    with pytest.raises(Damaged):
        soundness.check(game)
