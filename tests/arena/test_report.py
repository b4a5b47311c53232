import pytest

from quatro.arena.plan import Fault, Plan, Played
from quatro.arena.series import report


def test_a_draw_is_shared_but_is_a_loss_for_an_entrant_who_forfeited():
    def game(number, **outcome):
        return Played(number=number, seats=(0, 1, 2), seconds=[0.0] * 3, moves=[1] * 3, **outcome)

    games = [game(0, winner=0), game(1), game(2, faults=[Fault(2, 2, "raised")])]
    rows = report(Plan(entrants=("a", "b", "c"), seed="seed"), games)["entrants"]
    assert [(row["wins"], row["draws"], row["losses"], row["faults"]) for row in rows] == [
        (1, 2, 0, 0),
        (0, 2, 1, 0),
        (0, 1, 2, 1),
    ]
    assert [row["score"] for row in rows] == pytest.approx([5 / 9, 2 / 9, 1 / 9])
