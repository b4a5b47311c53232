"""A problem has the facts of its `detail`, and suggests only what is close."""

import re

import pytest

from quatro.errors import Code
from quatro_sdk import Conflict, Quatro
from tests.support.api import ok, refused
from tests.support.contract import spec
from tests.support.servers import ROOT

FULL = "Y1 G1 B1 Y3 G3 B3"
R2_FITS = {"tile": "R2", "fits": [2, 3, 4, 5, 6]}


@pytest.mark.parametrize(
    ("board", "move", "code", "params"),
    [
        (
            "G1",
            "R2 1",
            "no_match",
            {**R2_FITS, "column": 1, "touches": ["G1"], "playable": [R2_FITS]},
        ),
        (FULL, "R2 0", "column_full", {**R2_FITS, "column": 0, "playable": [R2_FITS]}),
        ("G1", "R2", "must_place", {"playable": [R2_FITS]}),
        ("", "B0 1", "tile_not_in_hand", {"tile": "B0", "hand": ["R2"]}),
        ("", "0 1", "wrong_phase", {"phase": "place"}),
        ("G1|B3|Y1|G4|B5|Y3|G3", "0 1", "wrong_phase", {"phase": "exchange"}),
    ],
)
def test_an_illegal_move_gives_its_facts(api, board, move, code, params):
    ada, _ = api.position("R2 / Y5", board)
    assert refused(ada.send(move), 409, code)["params"] == params


def test_a_move_at_the_wrong_time_gives_its_facts(api):
    ada, bo = api.position("R2 / Y5")
    stale = {"type": "exchange", "tile": "R2", "version": 1}
    assert ada.send(stale).json()["params"] == {"version": 2, "sent": 1}
    assert bo.send("Y5 0").json()["params"] == {"reason": "waiting", "turn": 0}
    assert api.create(players=3).send("R2 0").json()["params"]["free_seats"] == 2
    with pytest.raises(Conflict) as raised:
        Quatro(api.url, ada.token).moves.exchange(ada.id, "R2")
    assert raised.value.params.playable[0].fits == list(range(7))


def test_the_spec_and_the_guide_list_the_params_of_every_code():
    guide = (ROOT / "docs/reference/api.md").read_text()
    for code in Code:
        documented = spec()["x-problems"][str(code)]["params"]
        assert list(documented) == list(code.params)
        (row,) = re.findall(rf"^\|.* `{code}` \|.*\|(.*)\|$", guide, re.M)
        assert re.findall(r"`(\w+)`", row) == list(code.params), code


@pytest.mark.parametrize(
    ("route", "field", "hint"),
    [
        ("", "rated", "the known ones are name, age, players"),
        ("", "nmae", "did you mean `name`?"),
        ("", "turnSeconds", "did you mean `turn_seconds`?"),
        ("", "target", "did you mean `target_score`?"),
        ("/ID/moves/swap", "tile", "the known ones are version, columns, type."),
        ("/ID/moves/place", "col", "did you mean `column`?"),
    ],
)
def test_only_a_close_field_is_suggested(api, route, field, hint):
    problem = refused(api.post(f"/v1/games{route}", {field: 1}, "x"), 422, "invalid_request")
    assert hint in problem["errors"][field][0]
    assert problem["params"]["faults"][0].items() >= {"field": field, "reason": "unknown"}.items()


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ({"age": 200}, {"field": "age", "reason": "range", "least": 0, "most": 150}),
        ({"name": ""}, {"field": "name", "reason": "length", "least": 1, "most": 40}),
        ({"name": "\a"}, {"field": "name", "reason": "unprintable"}),
        ({"scoring": 1}, {"field": "scoring", "reason": "choice", "choices": ["wins", "tiles"]}),
        ({"setup": {}}, {"field": "setup.hands", "reason": "missing"}),
        (
            {"setup": {"hands": [["R2"], ["Z"]]}},
            {"field": "setup.hands[1][0]", "reason": "invalid"},
        ),
    ],
)
def test_a_wrong_field_gives_its_facts(api, body, fault):
    assert api.post("/v1/games", body).json()["params"] == {"faults": [fault]}


@pytest.mark.parametrize(
    ("path", "hint"),
    [
        ("/v1/games/ID/chat", "start at /docs, or see them all in /openapi.json"),
        ("/v1/gmaes", "did you mean /v1/games?"),
        ("/games/ID/replay", "did you mean /v1/games/{id}/replay?"),
        (
            "/v1/games/ID/board",
            "did you mean /v1/games/{id}/board.svg or /v1/games/{id}/board.png?",
        ),
        ("/v1/games/ID/moves/Place", "did you mean /v1/games/{id}/moves/place?"),
    ],
)
def test_only_a_close_route_is_suggested(api, path, hint):
    assert hint in refused(api.get(path), 404, "not_found")["detail"]


def test_a_word_from_a_fixed_list_works_in_any_letter_case(api):
    made = api.request("POST", "/v1/games", data={"bots": "Careful", "scoring": "TILES"})
    options = ok(made, 201)["game"]["options"]
    assert (options["bots"], options["scoring"]) == (["careful"], "tiles")
    ada, _ = api.position("R2 / Y5")
    assert "Your turn" in api.get(ada.path, ada.token, wait="Turn", format="Text").text
    ok(api.get("/v1/games", status="Waiting"))
    ok(api.post(f"{ada.path}/moves/place", {"type": "PLACE", "tile": "r2", "column": 0}, ada.token))


@pytest.mark.parametrize(
    ("header", "said"),
    [
        ("Bearer Bearer {}", "`Bearer` twice"),
        ("bearer  BEARER {}", "twice"),
        ('Bearer "{}"', "quotes"),
    ],
)
def test_a_good_token_in_a_bad_header_is_not_blamed(api, header, said):
    host = api.create()
    answer = api.request("GET", host.path, headers={"Authorization": header.format(host.token)})
    problem = refused(answer, 401, "unauthorized")
    assert said in problem["detail"] and host.token not in answer.text
    assert problem["params"] == {"reason": "doubled" if "twice" in said else "malformed"}
