"""A round says why it ended, in JSON and in text."""

import pytest

from quatro.rules import CODE, MAX_TURNS, Place
from quatro.views.projection import event_views, game_view
from quatro.views.text.game import TextContext, game_text
from tests.support.games import game_after
from tests.support.positions import NEARLY_DRAWN


@pytest.mark.parametrize("rounds", [1, 2])
@pytest.mark.parametrize(
    ("hands", "board", "column", "turns_left", "reason", "told"),
    [
        ("R2 / Y5", "R0|R4|R5", 3, 1, "line", "makes a line by colour"),
        ("Y5 / R0", NEARLY_DRAWN, 6, 9, "no_moves", "a draw: no tile that is left fits anywhere."),
        ("Y5 / R0", NEARLY_DRAWN, 6, 1, "no_moves", "a draw: no tile that is left fits anywhere."),
        ("R2 / Y5", "", 0, 1, "turn_limit", "a draw: no one made a line in 500 turns."),
    ],
)
def test_a_round_gives_its_reason(rounds, hands, board, column, turns_left, reason, told):
    game, _ = game_after(hands, board, rounds=rounds)
    game.match.round.turns_played = MAX_TURNS - turns_left
    game.play(0, Place(CODE.index(hands[:2]), column), now=0)
    view, events = game_view(game, 0), event_views([game.last_entry], 0)
    assert [each["reason"] for each in view["rounds"]] == [reason]
    assert [event["reason"] for event in events if event["type"] == "round_ended"] == [reason]
    context = TextContext("http://localhost", now=0)
    assert game_text(view, context, events).count(told) == 1
    assert game_text(view, context).count(told) == (reason != "line")
