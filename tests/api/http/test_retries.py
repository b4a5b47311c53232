"""Races, and requests that come twice."""

from functools import partial

import pytest

from quatro.players.attempts import RECEIPT_TTL_MS, Attempt, Receipt
from tests.support.api import Api, at_once, new_key, ok, refused
from tests.support.proxy import Relay
from tests.support.servers import Gunicorn


def test_many_joins_for_one_seat_give_one_success(api):
    host = api.create()
    answers = at_once(*[partial(api.post, f"{host.path}/seats")] * 24)
    assert sorted(answer.status_code for answer in answers) == [201] + [409] * 23
    assert host.get()["version"] == 2


@pytest.mark.parametrize(("keyed", "statuses"), [(True, [200] * 8), (False, [200] + [409] * 7)])
def test_one_move_sent_many_times_at_once_counts_once(api, keyed, statuses):
    ada, _ = api.position("R2 / Y5")
    answers = at_once(*[partial(ada.send, "R2 3", new_key() if keyed else None)] * 8)
    assert sorted(answer.status_code for answer in answers) == statuses
    assert ada.get()["version"] == 3


@pytest.mark.parametrize("route", ["create", "join"])
def test_a_repeated_seating_gives_the_same_token(api, route):
    path = "/v1/games" if route == "create" else f"{api.create(players=4).path}/seats"
    send = partial(api.post, path, {"name": "Bo"}, key=new_key())
    seatings = [ok(answer, 201) for answer in [*at_once(*[send] * 6), send()]]
    assert all(seating == seatings[0] for seating in seatings)
    assert ok(api.post(path, {"name": "Bo"}, key=new_key()), 201)["token"] != seatings[0]["token"]


def test_a_late_retry_gets_the_game_as_it_now_stands(api):
    ada, bo = api.position("R2 / Y5")
    key = new_key()
    ada.play({"type": "place", "tile": "R2", "column": 3, "version": 2}, key=key)
    bo.play("Y5 0")
    for _ in api.urls:
        retry = api.post(
            f"{ada.path}/moves/place/",
            None,
            ada.token,
            key=key,
            content="version=2&column=3&tile=r2",
        )
        assert ok(retry)["version"] == 4


def test_a_retry_is_not_played_again_when_it_would_be_legal(stack):
    ada, bo = Api(stack.url).position("R1S G1S / Y5")
    key = new_key()
    ada.play("R1S 0"), ada.play("0 1", key=key), bo.play("Y5 6"), ada.play("G1S 3")
    assert ada.play("0 1", key=key)["phase"] == "swap"


def test_a_key_belongs_to_one_body_one_credential_and_a_success(api):
    ada, bo = api.position("R2 / Y5")
    key = new_key()
    refused(ada.send("Y5 0", key), 409, "tile_not_in_hand")
    ada.play("R2 3", key=key)
    refused(ada.send("R2 4", key), 422, "idempotency_mismatch")
    assert bo.play("Y5 0", key=key)["version"] == 4


@pytest.mark.parametrize("key", ["short", "x" * 129, "with spaces in the middle"])
def test_a_weak_key_is_refused(api, key):
    assert (
        "Idempotency-Key"
        in refused(api.post("/v1/games", key=key), 422, "invalid_request")["errors"]
    )


def test_a_key_lasts_24_hours():
    attempt = Attempt.from_key(new_key(), "/", b"{}")
    _, stored = attempt.dump_receipt(Receipt(5, 1))
    assert attempt.load_receipt(stored, 5 + RECEIPT_TTL_MS) == (5, 1)
    assert attempt.load_receipt(stored, 6 + 24 * 3600 * 1000) is None


@pytest.mark.parametrize("keyed", [True, False])
def test_a_commit_whose_reply_redis_lost_counts_once(stack, launch, keyed):
    with Relay(stack.redis.port) as relay:
        ada, _ = Api(launch(Gunicorn, f"redis://127.0.0.1:{relay.port}").url).position("R2 / Y5")
        relay.drop_next_reply_to(b"placed")
        assert ada.play("R2 3", key=new_key() if keyed else None)["version"] == 3
        assert (relay.dropped, ada.get()["version"]) == (1, 3)


def test_a_join_that_meets_contention_is_charged_once(make_app, api, monkeypatch):
    app, host = make_app(rate_limit="on", rate_limit_factor=0.04), api.create(players=4)  # 1 rejoin
    games = app.extensions["quatro"].games
    commit = games.commit

    def after_someone_else(*arguments, **options):
        monkeypatch.undo()
        api.join(host.id)
        return commit(*arguments, **options)

    monkeypatch.setattr(games, "commit", after_someone_else)
    client, address = app.test_client(), {"REMOTE_ADDR": "192.0.2.7"}
    assert client.post(f"{host.path}/seats", environ_base=address).json["seat"] == 2
    assert (
        client.post(f"{host.path}/seats", environ_base=address).json["params"]["limit"] == "rejoin"
    )


def test_what_postman_sends_for_no_key_and_no_token_counts_as_none(api):
    blanks = {"Idempotency-Key": "", "Authorization": "Bearer {{bearerToken}}"}
    first, second = (ok(api.post("/v1/games", headers=blanks), 201) for _ in range(2))
    assert first["game"]["id"] != second["game"]["id"]
    problem = refused(api.request("GET", "/v1/me", headers=blanks), 401, "unauthorized")
    assert problem["params"] == {"reason": "missing"}
