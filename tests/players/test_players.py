from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.support.api import at_once, codes, new_key, ok, refused
from tests.support.ladder import Player
from tests.support.positions import setup


def test_a_name_is_unique_in_any_case(api):
    names = ["Racer", "racer", "RACER"] * 3
    answers = at_once(*(partial(api.post, "/v1/players", {"name": name}) for name in names))
    assert sorted(answer.status_code for answer in answers) == [201] + [409] * 8
    record = ok(api.get("/v1/players/rAcEr"))
    assert (record["rating"], record["uncertainty"], record["games"]) == (1500, 500, 0)
    refused(api.post("/v1/players", {"name": "Expert"}), 409, "name_taken")
    refused(api.get("/v1/players/{ladder}"), 404, "not_found")


@pytest.mark.parametrize("name", ["a", "x" * 31, "a b", "abc\n", "ａｂｃ", "{a}", None])
def test_a_wrong_name(api, name):
    refused(api.post("/v1/players", {"name": name}), 422, "invalid_request")


def test_a_retried_registration_gives_the_same_token_and_redis_holds_neither(stack, api):
    register = partial(api.post, "/v1/players", key=(key := new_key()))
    (token,) = {ok(a, 201)["token"] for a in at_once(*[partial(register, {"name": "retrier"})] * 4)}
    refused(register({"name": "another"}), 422, "idempotency_mismatch")
    stored = repr(stack.redis.client.hgetall("quatro:{ladder}:player:retrier"))
    assert "retrier" in stored
    assert token[-40:] not in stored and key not in stored


def test_one_token_opens_all_of_a_players_seats(api):
    ada = Player(api)
    created = api.create(ada.token, setup=setup("R2 / Y5"))
    assert api.join(created.id, ada.token).number == 0
    api.join(created.id, name=ada.name)
    assert [(seat["name"], seat["player"]) for seat in created.get()["seats"]] == [
        (ada.name, ada.name),
        (ada.name, None),
    ]
    joined, left = (api.join(api.create().id, ada.token) for _ in range(2))
    left.act("leave")
    first = ada.games(limit=1)
    second = ada.games(limit=1, cursor=first["next_cursor"])
    assert [game["id"] for game in first["items"] + second["items"]] == [joined.id, created.id]
    assert (codes(second["items"][0]["hand"]), second["next_cursor"]) == (["R2"], None)
    assert ok(api.get(api.create().path, ada.token))["you"] is None
    refused(api.get("/v1/me", api.create().token), 401, "unauthorized")


def test_rotation_locks_the_old_token_out_at_once(own):
    api, key = own(worker=False).api, new_key()
    ada = Player(api)
    seat = api.create(ada.token, first_seat=1)
    api.join(seat.id)
    url = seat.get()["stream_url"]
    with api.stream(url) as updates, ThreadPoolExecutor() as pool:
        assert next(filter(None, updates))["game"]["you"] == 0
        wait = pool.submit(api.get, seat.path, ada.token, wait="turn")
        new = ok(api.post("/v1/me/token", token=ada.token, key=key))["token"]
        refused(wait.result(10), 401, "unauthorized")
        assert list(updates) == []
    for response in (
        api.get(url + "&after=99"),  # which would be a 422, and not a stream with no end
        seat.send("R2 0"),
        api.post("/v1/me/token", token=ada.token),
        api.post("/v1/games", token=ada.token),
    ):
        refused(response, 401, "unauthorized")
    assert ok(api.post("/v1/me/token", token=ada.token, key=key))["token"] == new
    assert len(ok(api.get(seat.path, new))["hand"]) == 3


def test_a_players_games_can_be_only_those_in_which_a_move_is_owed(api):
    ada = Player(api)
    owed, others = [], [api.create(ada.token).id]  # that one has not started
    for first_seat in (0, 1, 0, 1):
        seat = api.create(ada.token, first_seat=first_seat)
        api.join(seat.id)
        (others if first_seat else owed).append(seat.id)

    def page(**query):
        found = ok(api.get("/v1/me/games", ada.token, **query))
        return [game["id"] for game in found["items"]], found["next_cursor"]

    first, cursor = page(my_turn=True, limit=1)
    second, end = page(my_turn=True, limit=1, cursor=cursor)
    assert (sorted(first + second), end) == (sorted(owed), None)
    assert sorted(page(my_turn=False)[0]) == sorted(others)
    assert sorted(page()[0]) == sorted(owed + others)
