import pytest

from quatro.games.jobs import UPKEEP
from tests.support.api import Api, ok, refused
from tests.support.ladder import Player
from tests.support.servers import Gunicorn, eventually
from tests.support.stored import do_job


def listed(api, **query):
    return [game["id"] for game in ok(api.get("/v1/games", **query))["items"]]


def test_pages_are_stable_while_games_come_and_go(own):
    api = own(worker=False).api
    hosts = [api.create(public=True) for _ in range(150)]
    api.create()
    hosts.sort(key=lambda host: (host.game["created_at"], host.id), reverse=True)
    started = hosts[100:110]
    seen, query = [], {"status": "waiting", "limit": 7}
    while True:
        page = ok(api.get("/v1/games", **query))
        assert all(
            game["you"] is None and "key" not in game["stream_url"] for game in page["items"]
        )
        seen += [game["id"] for game in page["items"]]
        if not page["next_cursor"]:
            break
        query["cursor"] = page["next_cursor"]
        api.create(public=True)
        api.join(seen[-1])
        if len(seen) == 14:
            for host in started:
                api.join(host.id)
    assert seen == [host.id for host in hosts if host not in started]
    assert {host.id for host in started} <= set(listed(api, status="playing", limit=100))
    started[0].act("leave")
    assert listed(api, status="finished") == [started[0].id]
    refused(api.get("/v1/games", cursor="x"), 422, "invalid_request")


def test_an_expired_game_is_hidden_at_once_and_then_leaves_no_key(own, launch):
    stack = own(worker=False)
    ada, _ = stack.api.start(public=True)
    ada.act("leave")
    assert listed(stack.api) == [ada.id]
    forgetful = Api(launch(Gunicorn, stack.redis.url, keep_days=1e-9).url)
    refused(forgetful.get(ada.path), 404, "not_found")
    assert listed(forgetful) == []
    assert do_job(stack.redis, UPKEEP, ada.id, seconds_later=1)  # This one packs the game.
    assert not do_job(stack.redis, UPKEEP, ada.id, seconds_later=29 * 86_400)
    assert do_job(stack.redis, UPKEEP, ada.id, seconds_later=31 * 86_400)
    assert stack.redis.client.keys() == [b"quatro:pulse"]


@pytest.mark.slow
def test_games_that_nobody_attends_are_abandoned(own):
    api = own(abandon_seconds=2, real=True).api
    ada, _ = api.start(turn_seconds=2)
    ada.act("leave")
    attended, private = api.create(public=True), api.create()
    with api.stream(attended.game["stream_url"]):
        rematch = ok(ada.act("rematch"), 201)["game"]["id"]
        for game_id in (rematch, api.create(public=True).id, api.create(public=True).id):
            assert (
                ok(api.get(f"/v1/games/{game_id}", wait="turn"))["result"]["reason"] == "abandoned"
            )
        assert listed(api, status="waiting") == [attended.id]
    assert ok(api.get(attended.path, wait="turn"))["result"]["reason"] == "abandoned"
    assert private.get()["status"] == "waiting"


def test_attended_leaves_out_the_games_whose_start_no_one_would_notice(own):
    api = own(worker=False, seek_seconds=1).api
    playing, _ = api.start(public=True)
    online = api.create(Player(api).token, public=True)
    away, watched = api.create(public=True, players=4), api.create(public=True)

    def split():
        watched.get()
        ok(api.get(away.path))  # a spectator does not count
        return set(listed(api, attended=True)), listed(api, attended=False)

    eventually(lambda: split() == ({playing.id, online.id, watched.id}, [away.id]))
    assert away.id in listed(api)
    away.get()
    assert away.id in listed(api, attended=True)
