"""Declining a rematch, and asking again."""

import re
import subprocess

import pytest

from tests.support import needs
from tests.support.api import Seat, at_once, new_key, ok, refused
from tests.support.ladder import Player
from tests.support.servers import eventually
from tests.support.stored import is_packed


@pytest.fixture
def ended(api):
    ada, bo = api.position("R2 / Y5", "R0|R4|R5")
    ada.play("R2 3")
    return ada, bo


def ask(seat, key=None, **body):
    return seat.api.post(f"{seat.path}/rematch", body, seat.token, key=key)


def offer(seat, key=None, **body):
    return Seat(seat.api, ok(ask(seat, key, **body), 201))


def decline(seat):
    return ok(seat.api.request("DELETE", f"{seat.path}/rematch", seat.token))


def test_a_declined_rematch_is_abandoned_and_can_be_asked_for_again(stack, ended):
    ada, bo = ended
    eventually(lambda: is_packed(stack.redis, ada.id))
    replay = ada.replay()
    assert decline(bo) == bo.get() and bo.game["version"] == 3  # nothing was on offer
    first = offer(ada)
    assert decline(bo)["rematch"] is None
    assert first.get()["result"]["reason"] == "abandoned"
    assert decline(bo)["version"] == 5
    second = offer(bo)
    assert offer(ada).game["status"] == "playing" and second.id != first.id
    assert [(e["type"], e.get("seat", e.get("game"))) for e in ada.events(after=3)] == [
        ("rematch", first.id),
        ("rematch_declined", 1),
        ("rematch", second.id),
    ]
    assert [ada.get(version=v)["rematch"] for v in (3, 4, 5, 6)] == [
        None,
        first.id,
        None,
        second.id,
    ]
    assert ada.replay() == replay


def test_a_rematch_that_has_begun_cannot_be_declined(ended):
    new = [offer(seat) for seat in ended]
    assert decline(ended[0])["rematch"] == new[0].id
    assert new[0].get()["status"] == "playing"


def test_only_its_players_may_decline(api, ended):
    offer(ended[0])
    for token in (None, api.create().token):
        refused(api.request("DELETE", f"{ended[0].path}/rematch", token), 401, "unauthorized")


def test_one_that_was_left_is_replaced_only_with_again_and_only_twice(ended):
    ada, bo = ended
    ids = set()
    for _ in range(3):
        new = offer(ada, again=True)
        assert offer(ada, again=True).id == new.id  # it stands, so it is not replaced
        ids.add(new.id)
        new.act("leave")
        reason = refused(ask(bo), 409, "game_over")["params"]["reason"]
        assert reason == ("lapsed" if len(ids) < 3 else "no_more_offers")
    assert refused(ask(bo, again=True), 409, "game_over")["params"] == {"reason": "no_more_offers"}
    assert (
        "rematch" not in ada.api.get(ada.path, ada.token, format="text").text.split("Game over")[1]
    )


def test_a_late_retry_makes_no_second_offer(ended):
    (ada, bo), key = ended, new_key()
    first = offer(ada, key)
    decline(bo)
    again = offer(ada, key)
    assert (again.id, again.token, again.game["status"]) == (first.id, first.token, "finished")
    assert ada.get()["rematch"] is None


def test_two_who_ask_again_at_once_meet_in_one_game(ended):
    ada, bo = ended
    offer(ada).act("leave")
    one, other = at_once(lambda: offer(ada, again=True), lambda: offer(bo, again=True))
    assert one.id == other.id == ada.get()["rematch"]
    assert one.get()["status"] == "playing"


def test_the_text_says_what_has_become_of_the_offer(api, ended):
    ada, bo = ended

    def text():
        return api.get(bo.path, bo.token, format="text").text

    new = offer(ada)
    assert "A rematch is offered" in text() and "-X DELETE" in text()
    new.act("leave")
    assert "A rematch is offered" not in text() and "-d again=true" in text()
    decline(ada)
    assert "(seat 0) calls the rematch off" in text() and "For a rematch:" in text()


def test_whoever_asked_can_call_it_off_with_the_commands_that_they_were_given(served, ended):
    ada, _ = ended
    needs.program("curl")

    def run(command):
        return subprocess.check_output(["bash", "-ec", "\n".join([*pasted, command])], text=True)

    text = served.post(f"{ada.path}/rematch", token=ada.token, params={"format": "text"}).text
    pasted = re.findall(r"^\w+=\w+$", text, re.M)
    assert "You have asked for a rematch" in served.get(ada.path, ada.token, format="text").text
    assert "For a rematch:" in run(re.search(r"curl .*DELETE.*", text)[0])
    abandoned = run(text.splitlines()[-1])
    assert "(seat 0) calls the rematch off" in run(abandoned.splitlines()[-1])


def test_closing_an_account_declines_its_offer_and_allows_no_other(api):
    bo, ada = Player(api), api.create()
    ok(api.join(ada.id, bo.token).act("leave"))
    new = offer(ada)
    eventually(lambda: "rematch_offered" in [each["type"] for each in bo.notices()])
    assert api.request("DELETE", "/v1/me", bo.token).is_success
    assert new.get()["result"]["reason"] == "abandoned"
    assert refused(ada.act("rematch"), 409, "game_over")["params"] == {"reason": "account_closed"}
