import json

import pytest

from quatro.replays.verification import BadReplay, verify
from quatro.views import projection, replay
from quatro.views.projection import encode_json
from tests.replays.samples import ADA, played
from tests.support.games import game_after


def test_a_replay_that_stops_before_the_end_is_refused():
    game, log = game_after("B0 R2 / Y5", "R0|R4|R5", "B0 6,Y5 2,R2 3", draws="B1 B3 G1 G2")
    whole = json.loads(encode_json(replay.build_replay(game, log)))
    assert verify(whole)[-1].view["result"] == {"winners": [0], "reason": "line"}

    # Cut so that its parts still agree with each other.
    early, early_log = game_after("B0 R2 / Y5", "R0|R4|R5", "B0 6,Y5 2", draws="B1 B3 G1 G2")
    view = projection.game_view(early, None)
    cut = {
        **whole,
        **{name: view[name] for name in ("rounds", "result", "seats")},
        "moves": whole["moves"][:-1],
        "events": projection.event_views(early_log, projection.EVERY_SEAT),
    }
    with pytest.raises(BadReplay, match="stop before the game is over"):
        verify(json.loads(encode_json(cut)))


@pytest.fixture
def on_points():
    """A replay, and its two counted hands."""
    whole = json.loads(played((ADA, ADA), rounds=2, scoring="tiles"))
    first, second = (event for event in whole["events"] if event["type"] == "counted")
    return whole, first, second


def test_rounds_that_an_earlier_release_ended_have_no_counted_hands(on_points):
    whole, *counted = on_points
    for event in counted:
        whole["events"].remove(event)
        assert verify(whole)[-1].view["result"] == whole["result"]


def test_a_counted_hand_is_checked(on_points):
    whole, first, second = on_points
    second["tiles"] = first["tiles"]
    with pytest.raises(BadReplay, match=r"events\[\d+\]\.tiles"):
        verify(whole)
