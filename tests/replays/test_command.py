"""Replays, and `quatro replay`."""

import copy
import json

import pytest

from quatro.replays.verification import BadReplay, verify
from tests.replays.samples import run
from tests.support.api import Api, play_out
from tests.support.servers import quatro


@pytest.fixture(scope="module")
def replay(stack):
    seats = Api(stack.url).start(players=3, rounds=2, name="Ada", age=77)
    seats[2].act("leave")
    play_out(seats)
    return seats[0].replay()


def test_a_replay_verifies_from_a_url_and_from_a_file(stack, replay, tmp_path, monkeypatch):
    (tmp_path / "game.json").write_text(
        json.dumps(json.loads(json.dumps(replay), parse_int=float)), "utf-16"
    )
    by_file = run(tmp_path / "game.json")
    assert by_file == run(f"{stack.url}/v1/games/{replay['id']}/replay")
    monkeypatch.setenv("QUATRO_URL", stack.url)
    assert by_file == run(replay["id"])
    for part in ("Round 2 begins", "Ada (seat 0) places", "(seat 2) leaves", replay["commitment"]):
        assert part in by_file.said
    assert '"age":' not in json.dumps(replay)


def test_a_replay_is_held_to_the_commitment_seen_in_play_and_may_have_newer_fields(replay):
    def check(**changes):
        document = json.dumps({**replay, **changes})
        return run("-", "--commitment", replay["commitment"], stdin=document.encode())

    assert check(seats=[{**seat, "flag": "fr"} for seat in replay["seats"]]).status == 0
    assert "refused at commitment" in check(custom=True, commitment=None).said


def first(replay, kind):
    return next(event for event in replay["events"] if event["type"] == kind)


TAMPERINGS = {
    "commitment": lambda r: r.update(seed="0" * 64),
    "opener": lambda r: r.update(opener=7),
    "result": lambda r: r["result"].update(winners=[2]),
    r"rounds\[0\]": lambda r: r["rounds"][0].update(points=9),
    r"seats\[1\].score": lambda r: r["seats"][1].update(score=9),
    r"seats\[1\].bot": lambda r: r["seats"][1].update(bot="expert"),
    r"seats\[0\].name": lambda r: r["seats"][0].update(name="Eve"),
    r"moves\[1\]": lambda r: r["moves"][1].update(seat=1 - r["moves"][1]["seat"]),
    r"moves\[2\]": lambda r: r["moves"][2].update(move={"type": "place"}),
    r"events\[4\].tiles": lambda r: first(r, "drew")["tiles"].reverse(),
    r"events\[\d+\]": lambda r: r["moves"].pop(),
    "format": lambda r: r.update(format=99),
    "options": lambda r: r.update(options=None),
}


@pytest.mark.parametrize("place", TAMPERINGS)
def test_a_tampered_replay_is_refused_with_the_place_named(replay, place):
    tampered = copy.deepcopy(replay)
    TAMPERINGS[place](tampered)
    with pytest.raises(BadReplay, match=f"^{place}"):
        verify(tampered)


def test_a_review_is_the_services_own_for_every_round(stack, replay):
    printed = quatro("replay", f"{stack.url}/v1/games/{replay['id']}", "--review").stdout
    for number in (1, 2):
        served = Api(stack.url).get(f"/v1/games/{replay['id']}/review", round=number, format="text")
        assert "verdict" in served.text and served.text.split("The game had 2")[0] in printed
    assert "Verified" in printed
