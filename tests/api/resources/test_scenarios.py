"""Each scenario reaches its situation with seat 0's first legal move."""

import pytest

from tests.support.api import ok, refused

# The new events' types, and then the game's phase and turn.
OUTCOMES = {
    "win": (["placed", "round_ended", "finished"], None, None),
    "swap": (["placed"], "swap", 0),
    "push": (["placed", "drew", "turn_started"], "place", 1),
    "minus_two": (["placed", "taken", "drew", "turn_started"], "place", 1),
    "exchange": (["exchanged", "drew", "turn_started"], "exchange", 1),
    "draw": (["placed", "drew", "round_ended", "finished"], None, None),
}
RESULTS = {"win": {"winners": [0], "reason": "line"}, "draw": {"winners": [], "reason": "draw"}}


def test_the_rules_list_the_scenarios(api):
    assert ok(api.get("/v1/rules"))["scenarios"] == list(OUTCOMES)


@pytest.mark.parametrize("scenario", OUTCOMES)
def test_the_first_legal_move_leads_to_the_situation(api, scenario):
    me = api.create(scenario=scenario, age=90)
    api.join(me.id, age=5)
    before = me.get()
    game = me.play(before["legal_moves"][0])
    events = me.events(after=before["version"])
    assert ([event["type"] for event in events], game["phase"], game["turn"]) == OUTCOMES[scenario]
    assert game["custom"] and game["result"] == RESULTS.get(scenario)
    assert bool(events[0].get("pushed_out")) == (scenario == "push")


@pytest.mark.parametrize(
    "more",
    [
        {"players": 3},
        {"bots": ["random", "random"]},
        {"first_seat": 1},
        {"setup": {"hands": [["R2"], ["Y5"]]}},
        {"scenario": "loss"},
    ],
)
def test_a_scenario_is_refused_with_options_that_would_spoil_it(api, more):
    problem = refused(api.post("/v1/games", {"scenario": "win", **more}), 422, "invalid_request")
    assert list(problem["errors"]) == ["scenario"]
