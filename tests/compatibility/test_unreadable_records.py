"""A record that is damaged, or from a newer release, is left alone and harms only itself."""

from functools import partial

import pytest

from quatro.store import keys
from tests.support.api import ok, refused
from tests.support.ladder import Player
from tests.support.servers import eventually
from tests.support.stored import edit, edit_game
from tests.support.tournaments import Cup

NEWER_GAMES = [
    ("roster", lambda roster: roster.update(later=1)),
    ("roster", lambda roster: roster["options"].update(later=1)),
    ("roster", lambda roster: roster["seats"][0].update(later=1)),
    ("more", lambda more: more.update(later=1)),
    ("play", lambda play: play.append(1)),
    ("play", lambda play: play[5].append(1)),
]


def test_a_record_with_a_newer_releases_field_is_refused_and_left_alone(own):
    stack = own(worker=False)
    api, redis = stack.api, stack.redis

    def check(key, request):
        before = redis.contents(key)
        assert "newer release" in refused(request(), 503, "unavailable")["detail"]
        assert redis.contents(key) == before

    for field, add in NEWER_GAMES:
        ada, _ = api.start()
        edit_game(redis, ada.id, field, add)
        check(keys.game(ada.id), partial(ada.act, "leave"))

    host = Player(api)
    cup = Cup(host)
    edit(redis, keys.tournament(cup.id), "head", lambda head: head["terms"].update(later=1))
    check(keys.tournament(cup.id), cup.cancel)
    edit(redis, keys.player(host.name), "standing", lambda standing: standing.update(later=1))
    check(keys.player(host.name), partial(api.get, "/v1/me", host.token))


def test_an_event_of_a_later_release_is_neither_skipped_nor_shown(stack, api):
    ada = api.create()
    stack.redis.client.lset(keys.log(ada.id), 0, '[5,[["whispered",0,"secret"]]]')
    assert "newer" in refused(api.get(f"{ada.path}/events"), 503, "unavailable")["detail"]
    ok(api.get(ada.path))


def replace_with_text(redis, key):
    redis.client.delete(key)
    redis.client.set(key, "x")


GAME_HARMS = {
    "newer": lambda redis, key: edit(redis, key, "roster", lambda r: r.update(format=99)),
    "not JSON": lambda redis, key: redis.client.hset(key, "play", b"\xff{"),
    "a field is gone": lambda redis, key: redis.client.hdel(key, "roster"),
    "a wrong type": lambda redis, key: edit(redis, key, "roster", lambda r: r.update(seats=[])),
    "a wrong time": lambda redis, key: edit(
        redis, key, "roster", lambda r: r.update(created_at="")
    ),
    "broken rounds": lambda redis, key: redis.client.hset(key, "rounds", "[{]"),
    "no hash": replace_with_text,
}


def test_an_unreadable_game_harms_only_itself(own):
    stack = own(real=True)
    api, redis = stack.api, stack.redis
    for name, harm in GAME_HARMS.items():
        ada, bo, cy = (Player(api) for _ in range(3))
        sound, listed = (api.create(ada.token, public=True) for _ in range(2))
        sought = ada.seek()
        for game in (listed, sought):
            harm(redis, keys.game(game.id))
        redis.client.zadd(keys.ladder("games", ada.name.lower()), {listed.id: 0})
        before = redis.contents(keys.game(listed.id))

        lobby = [game["id"] for game in ok(api.get("/v1/games"))["items"]]
        assert sound.id in lobby and listed.id not in lobby, name
        assert [game["id"] for game in ada.games()["items"]] == [sound.id], name
        assert bo.seek().id == cy.seek().id != sought.id, name
        assert ada.seek().id != sought.id, name
        assert ada.cancel().status_code == 204
        assert redis.contents(keys.game(listed.id)) == before, name
        assert redis.client.zscore(keys.ladder("games", ada.name.lower()), listed.id) == 0, name
    assert sought.id not in stack.server.log


def test_a_damaged_game_says_so(own):
    stack = own(worker=False, real=True)
    game = stack.api.create()
    GAME_HARMS["not JSON"](stack.redis, keys.game(game.id))
    answer = stack.api.http.get(stack.api.url + game.path)
    assert "damaged" in refused(answer, 500, "internal_error")["detail"]
    assert f'"id_starts_with":"{game.id[:10]}"' in stack.server.log


PLAYER_HARMS = {
    "not JSON": lambda redis, key: redis.client.hset(key, "standing", b"\xff"),
    "a wrong type": lambda redis, key: edit(redis, key, "standing", lambda s: s.update(mu=None)),
    "no hash": replace_with_text,
}


@pytest.mark.parametrize("harm", PLAYER_HARMS.values(), ids=PLAYER_HARMS)
def test_a_damaged_player_harms_only_themselves(own, harm):
    stack = own()
    api = stack.api
    ada, hurt = Player(api), Player(api)
    hurt.seek()
    harm(stack.redis, keys.player(hurt.name))
    ada.seek().act("leave")
    eventually(ada.history)
    names = [player["name"] for player in ok(api.get("/v1/leaderboard"))["items"]]
    assert ada.name in names and hurt.name not in names
    assert "damaged" in api.http.get(f"{api.urls[0]}/v1/players/{hurt.name}").json()["detail"]


@pytest.mark.slow
def test_a_newer_player_is_left_for_a_newer_release(own):
    stack = own(real=True)
    api, client = stack.api, stack.redis.client
    ada, newer = Player(api), Player(api)
    newer.seek()
    client.hset(keys.player(newer.name), "format", 99)
    ada.seek().act("leave")
    eventually(lambda: "left for a newer release" in stack.worker.log)
    refused(api.get("/v1/me", newer.token), 503, "unavailable")
    refused(api.post("/v1/players", {"name": newer.name}), 409, "name_taken")
    assert newer.name not in api.get("/v1/leaderboard").text
    assert ada.history() == []
    client.hset(keys.player(newer.name), "format", 1)
    eventually(lambda: len(ada.history()) == len(newer.history()) == 1)
