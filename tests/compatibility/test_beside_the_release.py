"""A rolling upgrade: the last release's servers and workers share a Redis with today's."""

import json
import subprocess
import sys

import pytest

from quatro.games.agenda import CHORE
from quatro.store import keys
from tests.support import released
from tests.support.api import Api, Seat, new_key, ok, play_out, refused
from tests.support.contract import spec
from tests.support.ladder import Player, make_moves, pages
from tests.support.positions import setup
from tests.support.servers import Gunicorn, Launcher, RedisServer, Worker, environment, eventually
from tests.support.stored import do_job, is_packed, service_on


@pytest.fixture(scope="module")
def both():
    """A Redis, and a client of a server of each age."""
    with Launcher() as launch:
        redis = launch(RedisServer)
        old = launch(Gunicorn, redis.url, code=released.code())
        Api(old.url).create()  # so that this is an upgrade
        new = launch(Gunicorn, redis.url)
        yield redis, Api(old.url), Api(new.url)


def as_released(answer):
    """Without the fields that have been added since."""
    if not isinstance(answer, dict):
        return answer
    schemas = spec()["components"]["schemas"].values()
    added = {n for s in schemas for n, f in s.get("properties", {}).items() if "x-added" in f}
    return {name: as_released(value) for name, value in answer.items() if name not in added}


def test_the_release_is_what_runs(both):
    _, old, new = both
    assert old.get("/openapi.yaml").text != new.get("/openapi.yaml").text


@pytest.mark.parametrize("worker", ["released", "today's"])
def test_games_and_ratings_cross_between_them(both, launch, worker):
    redis, old, new = both
    launch(Worker, redis.url, code=released.code() if worker == "released" else None)
    mixed = Api(old.url, new.url)
    seats = mixed.start(players=3, bots=["random"], rounds=2, public=True, turn_seconds=600)
    assert play_out(seats)["result"]["reason"] in ("score", "draw")
    for route in ("", "/events", "/replay"):
        path = seats[0].path + route
        assert ok(old.get(path, seats[0].token)) == as_released(ok(new.get(path, seats[0].token)))
    assert len({ok(seat.act("rematch"), 201)["game"]["id"] for seat in seats}) == 1

    ada, bo = Player(old), Player(new)
    for games, ends_it in enumerate((old, new), 1):
        seats = [ada.seek(), bo.seek()]
        make_moves(seats, by=seats[1], count=3)
        ok(ends_it.post(f"{seats[1].path}/leave", token=bo.token))
        eventually(lambda games=games: ada.record()["wins"] == games)
    assert (bo.record()["games"], bo.record()["losses"]) == (2, 2)


def test_a_debt_that_the_release_has_paid_is_not_paid_again(both, launch):
    redis, _, new = both
    ada, bo = Player(new), Player(new)
    ada.seek()
    game = bo.seek()
    ok(game.act("leave"))
    worker = launch(Worker, redis.url, code=released.code())
    eventually(lambda: ada.record()["wins"])
    worker.kill()
    tasks = keys.jobs(game.id[:2], "tasks")
    assert redis.client.zscore(tasks, f"{game.id}/ladder")
    launch(Worker, redis.url)
    eventually(lambda: not redis.client.zscore(tasks, f"{game.id}/ladder"))
    assert ada.record()["games"] == 1
    assert [(r["outcome"], r["rating_after"]) for r in ada.history()] == [("win", None)]


def test_a_retry_may_reach_the_other_one(both):
    _, old, new = both
    body = {"name": "Ada", "age": 9, "setup": setup("G1S / Y5"), "public": False, "bots": []}
    for first, second in ((old, new), (new, old)):

        def twice(path, body, token=None, first=first, second=second):
            key = new_key()
            answers = [api.post(path, body, token, key=key).json() for api in (first, second)]
            assert as_released(answers[0]) == as_released(answers[1])
            return answers[0]

        ada = Seat(first, twice("/v1/games", body))
        twice(f"{ada.path}/seats", {"name": "Bo"})
        twice(f"{ada.path}/moves/place", {"tile": "g1s", "column": 3, "type": "place"}, ada.token)
        assert twice(f"{ada.path}/moves/swap", {"columns": [5, 1]}, ada.token)["version"] == 4
        player = twice("/v1/players", {"name": new_key()})
        assert twice("/v1/me/token", None, player["token"])["token"] != player["token"]


def test_they_refuse_in_the_same_order(both):
    """Each request has several faults at once, so the answer shows which is checked first."""
    _, old, new = both
    ada, stranger, player = new.start()[0], new.create(), Player(new)
    tokens = [None, "x", stranger.token, player.token, player.token[:-4] + "0000", ada.token]
    requests = [
        (method, f"/v1/games/{game_id}{route}", body)
        for game_id in (ada.id, "0" * 26)
        for method, route, body in [
            ("GET", "", None),
            ("GET", "/events?after=99", None),
            ("GET", "/stream?after=99&key=x", None),
            ("GET", "/replay", None),
            ("POST", "/moves/swap", {"columns": [0, 1]}),
            ("POST", "/moves/swap", {}),
            ("POST", "/rematch", None),
            ("POST", "/seats", None),
            ("POST", "/leave?x=1", None),
        ]
    ]
    requests += [("GET", "/v1/me/games?limit=0", None), ("POST", "/v1/matchmaking", {"players": 9})]
    seen = set()
    for method, path, body in requests:
        for token in tokens:
            for headers in ({}, {"Idempotency-Key": "short", "Last-Event-ID": "x"}):
                answers = [
                    api.request(method, path, token, headers=headers, json=body).json()
                    for api in (old, new)
                ]
                outcomes = [(a.get("code"), list(a.get("errors", ()))) for a in answers]
                assert outcomes[0] == outcomes[1], (method, path, token, headers)
                seen.add(outcomes[0][0])
    assert seen >= {"unauthorized", "not_found", "invalid_request", None}


def test_the_release_serves_and_verifies_todays_replays(both, launch):
    redis, old, new = both
    seats = [new.create(players=4, rounds=2, bots=["random"])]
    seats.append(new.join(seats[0].id))
    ok(new.post(f"{seats[0].path}/bots", {"level": "casual"}, seats[0].token))
    seats[1].act("leave")
    launch(Worker, redis.url)
    play_out(seats)
    seats[0].act("rematch")
    assert ok(new.request("DELETE", f"{seats[0].path}/rematch", seats[1].token))["rematch"] is None
    assert ok(old.get(f"{seats[0].path}/replay")) == seats[0].replay()
    assert ok(old.get(f"{seats[0].path}/events"))["game"] == as_released(ok(new.get(seats[0].path)))
    run = subprocess.run(
        [sys.executable, "-m", "quatro", "replay", "-", "--quiet"],
        input=json.dumps(seats[0].replay()),
        env=environment(code=released.code()),
        capture_output=True,
        text=True,
    )
    assert run.stdout.startswith("Verified"), run.stderr


def test_nothing_is_packed_or_told_until_the_upgrade_is_over(both, launch):
    redis, old, new = both
    (ada, bo), (before, _) = new.position("B0 / R2", "R0|R4|R5"), old.start()
    ok(before.act("leave"))
    with redis.client.pubsub(ignore_subscribe_messages=True) as channel:
        channel.subscribe(keys.game_channel(ada.id))
        ada.play("B0 6")
        assert eventually(channel.get_message)["data"] == b"3"
    bo.play("R2 3")
    assert do_job(redis, CHORE, ada.id, seconds_later=23 * 3600)
    replays = [ok(old.get(f"{game.path}/replay")) for game in (ada, before)]

    launch(Worker, redis.url, upgrade_seconds=0)
    eventually(lambda: is_packed(redis, ada.id) and is_packed(redis, before.id))
    assert [ok(new.get(f"{game.path}/replay")) for game in (ada, before)] == replays
    stored = redis.client.dump(keys.game(ada.id))
    assert (
        "newer"
        in refused(old.post(f"{ada.path}/rematch", token=ada.token), 503, "unavailable")["detail"]
    )
    assert redis.client.dump(keys.game(ada.id)) == stored


def test_an_upgrade_that_was_undone_waits_anew(launch):
    redis = launch(RedisServer)
    redis.client.hset(keys.PULSE, mapping={"upgraded_at": 1, "newer_beat": 2, "api_beat": 2})
    old = launch(Worker, redis.url, code=released.code())
    eventually(lambda: redis.client.hget(keys.PULSE, "beat"))
    old.kill()
    service = service_on(redis)
    assert service.games.upgrade.over_at() > service.clock.now() + 23 * 3600 * 1000
    assert service.pulse.up_since() is not None
    assert service_on(redis).games.upgrade.over_at() == service.games.upgrade.over_at()


def test_the_release_can_serve_a_challenge_and_keeps_its_seats(both):
    _, old, new = both
    ada, bo = Player(new), Player(new)
    host = new.create(ada.token, invite=[bo.name])
    refused(old.post(f"{host.path}/seats"), 409, "seat_reserved")
    ok(new.post(f"{host.path}/decline", token=bo.token))
    assert [e["type"] for e in ok(old.get(f"{host.path}/events"))["events"]] == [
        "joined",
        "finished",
    ]
    command = [sys.executable, "-m", "quatro", "replay", f"{new.url}{host.path}"]
    run = subprocess.run(command, env=environment(code=released.code()), capture_output=True)
    assert run.stdout.startswith(b"Verified"), run.stderr


def test_an_upgrade_keeps_ratings_and_gives_stored_games_their_records(launch):
    redis = launch(RedisServer)
    old = Api(launch(Gunicorn, redis.url, code=released.code()).url)
    worker, ada, bo = launch(Worker, redis.url, code=released.code()), Player(old), Player(old)

    def walk_over():
        ada.seek()
        return ok(bo.seek().act("leave"))["id"]

    counted = [walk_over() for _ in range(10)]
    eventually(lambda: ada.record()["wins"] == 10)
    worker.kill()
    before, uncounted = ada.record(), walk_over()
    ok(old.create(ada.token, bots=["random"]).act("leave"))

    ada.api = bo.api = new = Api(launch(Gunicorn, redis.url).url)
    assert ada.record().items() >= before.items()
    launch(Worker, redis.url)
    eventually(lambda: len(bo.history()) == 11)
    records = ada.history()
    assert [record["id"] for record in records] == [uncounted, *counted[::-1]]
    assert [record["rating_before"] for record in records] == [before["rating"], *[None] * 10]
    assert (ada.record()["wins"], ada.notices()) == (11, [])  # as it would have been counted
    eventually(lambda: len(list(pages(new, "/v1/players"))) == 5)
    assert [p["name"] for p in pages(new, "/v1/leaderboard", provisional=False)][::4] == [
        ada.name,
        bo.name,
    ]
