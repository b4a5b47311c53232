import pytest

from quatro.views import projection
from quatro.views.text import layout
from quatro.views.text.game import TextContext, game_text
from tests.support.games import game_after


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Bo\x1b[2J", r"Bo\x1b[2J"),
        ("Bo\nYour turn", r"Bo\nYour turn"),
        ("Zoé\u200d", "Zoé\u200d"),
    ],
)
def test_a_name_is_shown_with_nothing_that_a_terminal_would_obey(name, shown):
    """The terminal client draws whatever a service sends it."""
    game = projection.game_view(game_after("R2 / Y5")[0], 1)
    game["seats"][0]["name"] = name
    page = game_text(game, TextContext(origin="http://localhost", now=0))
    assert f"> Seat 0 (1 tile, score 0, guest): {shown}\n" in page
    assert f"It is the turn of {shown} (seat 0)" in page


@pytest.mark.parametrize(
    ("seconds", "said"),
    [
        (-3, "0 seconds"),
        (1, "1 second"),
        (272, "4 minutes 32 seconds"),
        (3605, "1 hour"),
        (604_799, "6 days 23 hours"),
    ],
)
def test_a_duration_has_its_two_largest_units(seconds, said):
    assert layout.format_duration(seconds) == said
