"""Leaving, clocks and rematches."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from quatro.games.jobs import CLOCK
from quatro.replays.verification import verify
from tests.support.api import Seat, at_once, new_key, ok, refused
from tests.support.positions import NEARLY_DRAWN
from tests.support.stored import do_job


def until_over(seat):
    return ok(seat.api.get(seat.path, wait="turn"))


ENDINGS = {
    "line": (("R2 / Y5", "R0|R4|R5"), {}, lambda seats: seats[0].play("R2 3"), [0]),
    "score": (
        ("R2 / Y5", "R0|R4|R5"),
        {"target_score": 1},
        lambda seats: seats[0].play("R2 3"),
        [0],
    ),
    "draw": (("Y5 / R0 R2", NEARLY_DRAWN), {}, lambda seats: seats[0].play("Y5 6"), []),
    "forfeit": (("R2 / Y5",), {}, lambda seats: seats[1].act("leave"), [0]),
    "forfeit by clock": (("R2 / Y5 / G1",), {"turn_seconds": 1}, lambda seats: None, [2]),
    "forfeit to bots": (
        ("R2 / Y5 / G1",),
        {"bots": ["random"] * 2},
        lambda s: s[0].act("leave"),
        [1, 2],
    ),
    "abandoned": (None, {}, lambda seats: seats[0].act("leave"), []),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_last_event_the_game_and_the_replay_agree(api, ending):
    position, options, end, winners = ENDINGS[ending]
    seats = api.position(*position, **options) if position else [api.create()]
    end(seats)
    game, replay = until_over(seats[0]), seats[0].replay()
    last = ok(api.get(f"{seats[0].path}/events"))["events"][-1]
    expected = {"winners": winners, "reason": ending.split()[0]}
    assert game["result"] == last["result"] == replay["result"] == expected
    assert (game["deadline"], game["legal_moves"]) == (None, [])
    verify(replay)


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("reason", ["left", "timeout"])
def test_going_out_in_the_middle_of_a_swap(stack, api, players, reason):
    hands = " / ".join(["R1S G2", "Y5", "G1", "B0"][:players])
    ada, bo, *_ = api.position(hands, turn_seconds=600 if reason == "timeout" else None)
    before = ada.get()
    assert ada.play("R1S 0")["deadline"] == before["deadline"]
    if reason == "left":
        ok(ada.act("leave"))
    else:
        assert not do_job(stack.redis, CLOCK, ada.id, seconds_later=300)
        assert do_job(stack.redis, CLOCK, ada.id, seconds_later=601)
    game = bo.get(wait="turn")
    assert (game["seats"][0]["out"], game["seats"][0]["tiles"], game["bag"]) == (
        True,
        0,
        before["bag"] + 1,
    )
    assert [event["reason"] for event in bo.events() if event["type"] == "left"] == [reason]
    if players == 2:
        assert game["result"] == {"winners": [1], "reason": "forfeit"}
    else:
        assert (game["turn"], game["phase"]) == (1, "place")
        assert ada.get(wait="turn")["hand"] == []
        refused(ada.send("0 1"), 409, "not_your_turn")
        assert ok(ada.act("leave"))["version"] == game["version"]


def test_leaving_without_resigning_works_only_before_the_start(api):
    def leave(seat):
        return api.post(f"{seat.path}/leave", token=seat.token, params={"resign": "false"})

    host = api.create()
    assert ok(leave(host))["result"]["reason"] == "abandoned"
    ada, _ = api.start()
    version = ada.get()["version"]
    assert refused(leave(ada), 409, "already_started")["params"]["game"] == ada.id
    assert ada.get()["version"] == version


def test_a_freed_seat_never_shows_its_next_occupants_hand(api):
    host, join_key, leave_key = api.create(players=3), new_key(), new_key()
    join = partial(api.post, f"{host.path}/seats", key=join_key)
    gone = Seat(api, ok(join(), 201))
    url = gone.game["stream_url"]
    with api.stream(url) as updates, ThreadPoolExecutor() as pool:
        next(filter(None, updates))
        wait = pool.submit(api.get, gone.path, gone.token, wait="turn")
        assert ok(gone.act("leave", leave_key))["you"] is None
        assert (api.join(host.id).number, api.join(host.id).game["status"]) == (1, "playing")
        assert list(filter(None, updates)) == []
        refused(wait.result(), 401, "unauthorized")
    for response in (api.get(url), api.get(gone.path, gone.token), gone.act("leave")):
        refused(response, 401, "unauthorized")
    for game in (ok(join(), 201)["game"], ok(gone.act("leave", leave_key))):
        assert (game["status"], game["you"], game["hand"]) == ("playing", None, [])
        assert "key" not in game["stream_url"]


def test_a_game_goes_on_waiting_when_its_creator_leaves(api):
    host = api.create(players=3)
    api.join(host.id, name="Bo")
    assert [seat["seat"] for seat in ok(host.act("leave"))["seats"]] == [1]
    assert api.join(host.id).number == 0


def test_all_who_ask_share_one_rematch(api):
    seats = api.position("R2 / Y5 / G1", "R0|R4|R5", name="Ada", bots=["random"], scoring="tiles")
    refused(seats[0].act("rematch"), 409, "not_finished")
    old = seats[0].play("R2 3")
    answers = at_once(*[partial(seat.act, "rematch") for seat in seats * 3])
    again = [Seat(api, ok(answer, 201)) for answer in answers]
    assert len({seat.id for seat in again}) == 1
    assert [(s.number, s.token) for s in again] == [(s.number, s.token) for s in again[:2]] * 3
    game = again[0].get()
    assert (game["status"], game["you"], game["custom"]) == ("playing", 0, False)
    assert (game["options"], game["seats"][0]["name"]) == (old["options"], "Ada")
    assert [(e["type"], e["game"]) for e in seats[1].events(after=old["version"])] == [
        ("rematch", game["id"])
    ]
    assert seats[1].get()["rematch"] == game["id"]
    refused(api.get(again[0].path, seats[0].token), 401, "unauthorized")


def test_a_rematch_is_reserved_and_ends_when_one_leaves_it(api):
    ada, bo, cy = api.position("R2 / Y5 / G1", "R0|R4|R5")
    ada.play("R2 3")
    first, second = (Seat(api, ok(seat.act("rematch"), 201)) for seat in (cy, ada))
    assert (first.number, first.game["rematch_of"]) == (2, ada.id)
    assert f"{ada.path}/rematch" in api.get(first.path, format="text").text
    refused(api.post(f"{first.path}/seats"), 409, "seat_reserved")
    first.act("leave")
    assert second.get()["result"]["reason"] == "abandoned"
    refused(bo.act("rematch"), 409, "game_over")
