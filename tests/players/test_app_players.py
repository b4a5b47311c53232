"""An app's backend signs in its own users."""

import pytest

from quatro.games.jobs import TO_LADDER
from quatro.settings import SettingError, Settings
from quatro_sdk import Quatro
from tests.support.api import APP_KEY, Api, at_once, new_key, ok, refused
from tests.support.ladder import Player
from tests.support.stored import do_job

PATH = "/v1/app/players"


def sign_in(api, user, app_key=APP_KEY, key=None, **body):
    answer = ok(api.post(PATH, {"id": user, **body}, app_key, key=key))
    return Player(api, answer["player"]["name"], answer["token"])


def all_that_is_stored(stack):
    client = stack.redis.client
    return repr([(key, stack.redis.contents(key)) for key in client.keys("*ladder*")])


def test_every_device_gets_the_same_player_even_when_they_race(api):
    user = new_key()
    devices = at_once(*[lambda: sign_in(api, user, display_name="王伟")] * 6)
    assert len({(device.name, device.token) for device in devices}) == 1
    assert sign_in(api, user).record()["display_name"] == "王伟"
    assert sign_in(api, user, display_name="Wei").token == devices[0].token
    assert devices[0].record()["display_name"] == "Wei"
    assert sign_in(api, user.upper() + " ").name != devices[0].name


def test_the_sdk_signs_in(api):
    registration = Quatro(api.url, APP_KEY).app.sign_in(id="\n\0{é} *" * 28, display_name="Zoë")
    assert Quatro(api.url, registration.token).me.get() == registration.player.model_copy(
        update={"online": True}
    )


def test_only_the_key_opens_the_route(api, make_app):
    for token in (None, APP_KEY[:-1], Player(api).token):
        refused(api.post(PATH, {"id": "1"}, token), 401, "unauthorized")
    refused(api.get("/v1/me", APP_KEY), 401, "unauthorized")
    keyless = Api(make_app(app_key=""), source="127.0.0.1")
    for token in (None, APP_KEY):
        problem = refused(keyless.post(PATH, {"id": "1"}, token), 403, "forbidden")
        assert problem["params"] == {"reason": "no_app_key"}


@pytest.mark.parametrize("body", [{}, {"id": ""}, {"id": "x" * 201}, {"id": 7}])
def test_an_id_is_text_of_up_to_200_characters(api, body):
    assert list(refused(api.post(PATH, body, APP_KEY), 422, "invalid_request")["errors"]) == ["id"]


@pytest.mark.parametrize("key", ["s3cret" * 5, "s3cret " * 9, '"' + "s3cret" * 9, "s3creté" * 9])
def test_a_weak_or_unsendable_key_is_refused_without_being_shown(key):
    with pytest.raises(SettingError, match=r"^QUATRO_APP_KEY cannot be used: give 32 or more"):
        Settings.from_env({"QUATRO_APP_KEY": key})


def test_a_new_token_ends_the_old_one_once_however_often_it_is_retried(api):
    user, key = new_key(), new_key()
    old = sign_in(api, user)
    copies = at_once(*[lambda: sign_in(api, user, key=key, new_token=True)] * 4)
    assert {copy.token for copy in copies} == {sign_in(api, user).token} != {old.token}
    refused(api.get("/v1/me", old.token), 401, "unauthorized")
    other = {"id": new_key(), "new_token": True}
    refused(api.post(PATH, other, APP_KEY, key=key), 422, "idempotency_mismatch")


def test_a_token_that_the_player_replaced_never_comes_back(api):
    user = new_key()
    first = sign_in(api, user)
    own = ok(api.post("/v1/me/token", token=first.token))["token"]
    again = sign_in(api, user)
    assert again.record()["name"] == first.name and again.token not in (first.token, own)


def test_changing_the_key_loses_no_player_and_no_game(api, make_app):
    user, new = new_key(), "n" * 32
    before = sign_in(api, user, display_name="José")
    game = api.create(before.token)
    later = Api(make_app(app_key=new), source="127.0.0.1")
    refused(later.post(PATH, {"id": user}, APP_KEY), 401, "unauthorized")
    after = sign_in(later, user, new)
    assert (after.name, after.record()["display_name"]) == (before.name, "José")
    assert [each["id"] for each in after.games()["items"]] == [game.id]
    assert sign_in(later, user, new).token == after.token
    refused(later.get("/v1/me", before.token), 401, "unauthorized")


def test_redis_holds_no_secret_and_a_closed_account_starts_afresh(own):
    stack = own("--rdbcompression", "no", worker=False, registration="closed")
    first = sign_in(stack.api, "grace@example.org", key=new_key(), display_name="Hopper")
    stored = all_that_is_stored(stack)
    assert "Hopper" in stored
    assert not any(secret in stored for secret in ("grace", first.token[-40:], APP_KEY))
    assert stack.api.request("DELETE", "/v1/me", first.token).status_code == 204
    assert "Hopper" not in all_that_is_stored(stack) and not stack.redis.client.keys("*:app:*")
    second = sign_in(stack.api, "grace@example.org")
    assert second.name != first.name and second.record()["display_name"] is None


def test_a_full_redis_locks_no_one_out(own):
    stack = own(worker=False)
    before = sign_in(stack.api, "1")
    stack.redis.client.config_set("maxmemory", 1)
    assert sign_in(stack.api, "1", display_name="Bo", new_token=True).name == before.name
    refused(stack.api.post(PATH, {"id": "2"}, APP_KEY), 503, "unavailable")


def test_each_player_has_rate_limits_of_their_own_which_nothing_resets(own):
    api = own(worker=False, rate_limit="on", rate_limit_factor=0.001).api

    def download(token):  # One is allowed in an hour.
        return api.get("/v1/leaderboard", token, format="csv").status_code

    ada, bo, cleo = (sign_in(api, user) for user in "abc")
    assert [download(token) for token in (None, ada.token, bo.token)] == [200] * 3
    forged = cleo.token[:-40] + "0" * 40
    renewed = sign_in(api, "a", new_token=True)
    assert api.request("DELETE", "/v1/me", bo.token).status_code == 204
    tokens = (None, forged, renewed.token, sign_in(api, "b").token, cleo.token)
    assert [download(token) for token in tokens] == [429] * 4 + [200]


def test_no_shows_invitations_and_memory_count_by_player(own):
    stack = own("--maxmemory", "100mb", worker=False, rate_limit="on")
    api, victim = stack.api, sign_in(stack.api, "victim")
    for user in "ab":
        seats = [victim.seek(), sign_in(api, user).seek()]
        ok(seats[1].act("leave"))
        assert do_job(stack.redis, TO_LADDER.kind, seats[0].id)
    assert sign_in(api, "c").seek().game["status"] == "waiting"

    hosts = [sign_in(api, f"host {number}") for number in range(26)]  # One address may have 25.
    for host in hosts:
        api.create(host.token, invite=[victim.name])
    assert len(victim.invitations()) == 26
    assert len(stack.redis.client.keys("quatro:{reserved}:*")) > 26
