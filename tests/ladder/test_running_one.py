"""Registration, closing an account, and `quatro admin`."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from quatro.ladder import closing
from quatro.store import keys
from quatro.store.tournaments import HASH_NAMES
from quatro_sdk import Forbidden, Quatro
from tests.support.api import Api, ok, refused
from tests.support.ladder import Player, make_moves
from tests.support.servers import Serve, eventually, quatro
from tests.support.stored import do_due_jobs, service_on
from tests.support.tournaments import Cup


def test_a_code_is_needed_if_one_is_set_and_never_logged(own):
    stack = own(worker=False, registration_code="clé-1234", real=True)

    def register(**body):
        return stack.api.post("/v1/players", {"name": "ada", **body})

    assert refused(register(), 403, "forbidden")["params"] == {"reason": "no_code"}
    assert refused(register(code="cle"), 403, "forbidden")["params"] == {"reason": "wrong_code"}
    ok(register(code=" clé-1234\n"), 201)
    assert ok(stack.api.get("/v1/rules"))["registration"] == "code"
    assert "-1234" not in stack.server.log + stack.api.get("/v1/rules", format="text").text


@pytest.mark.slow
def test_with_registration_closed_only_the_admin_gives_out_names_and_tokens(own):
    stack = own(worker=False, registration="closed")

    def admin(*arguments):
        return quatro("admin", *arguments, "--redis-url", stack.redis.url)

    with pytest.raises(Forbidden):
        Quatro(stack.api.url).players.register("ada")
    first, second = admin("register", "Ada").stdout, admin("reset-token", "ADA").stdout
    refused(stack.api.get("/v1/me", first.strip()), 401, "unauthorized")
    assert ok(stack.api.get("/v1/me", second.removesuffix("\n")))["name"] == "Ada"
    assert admin("remove", "ada").returncode == 0
    for arguments, said in [
        (("register", "ada"), "was taken"),
        (("register", "a b"), "2 to 30"),
        (("reset-token", "ada"), "No player"),
        (("reset-token", "careful"), "no token"),
        (("delete-game", "x"), "no game"),
    ]:
        run = admin(*arguments)
        assert (run.returncode, run.stdout, said in run.stderr) == (1, "", True), run.stderr


@pytest.mark.parametrize("folder", ["data", "long" * 30])
@pytest.mark.slow
def test_the_admin_reaches_the_embedded_redis_whether_it_runs_or_not(launch, tmp_path, folder):
    def admin(*arguments):
        return quatro("admin", *arguments, "--data-dir", tmp_path / folder)

    assert "no data in" in admin("register", "ada").stderr
    server = launch(Serve, "--data-dir", tmp_path / folder, "--workers", 1, "--thinkers", 0)
    ok(Api(server.url).get("/v1/me", admin("register", "ada").stdout.strip()))
    server.stop()
    token = admin("reset-token", "ada").stdout.strip()
    server.start()
    ok(Api(server.url).get("/v1/me", token))


def test_a_closed_account_is_gone_but_for_others_records(own):
    api = own().api
    ada, bo = Player(api), Player(api)
    ada.beat(bo)
    seats = [ada.seek(), bo.seek()]
    make_moves(seats, by=seats[1], count=3)
    invitation, challenge = (
        api.create(ada.token, invite=[bo.name]),
        api.create(bo.token, invite=[ada.name]),
    )
    assert api.request("DELETE", "/v1/me", bo.token).status_code == 204

    assert seats[0].get()["result"] == {"winners": [0], "reason": "forfeit"}
    assert invitation.get()["result"] and ok(api.get(challenge.path))["result"]
    refused(api.get("/v1/me", bo.token), 401, "unauthorized")
    refused(api.post("/v1/players", {"name": bo.name}), 409, "name_taken")
    refused(api.post("/v1/games", {"invite": [bo.name]}, ada.token), 422, "invalid_request")
    eventually(lambda: ada.record()["wins"] == 2)
    for route in ("", "/games", "/replays", f"/versus/{ada.name}"):
        refused(api.get(f"/v1/players/{bo.name}{route}"), 404, "not_found")
    for path in ("/v1/players", "/v1/players?online=true", "/v1/leaderboard"):
        assert ada.name in (listed := api.get(path).text) and bo.name not in listed
    assert [record["seats"][1]["player"] for record in ada.history(opponent=bo.name)] == [
        bo.name
    ] * 2


def test_the_workers_finish_a_closing_that_died_halfway(own, monkeypatch):
    stack = own(worker=False)
    ada, service = Player(stack.api), service_on(stack.redis)
    games = [stack.api.create(ada.token, bots=["random"], first_seat=0) for _ in range(5)]
    with pytest.raises(OSError):
        service.closer.close(ada.name, pause=Mock(side_effect=OSError))
    monkeypatch.setattr(closing, "MAX_GAMES_PER_STEP", 2)
    do_due_jobs(service_on(stack.redis, seconds_later=6), closing.CLOSING)
    assert all(ok(stack.api.get(game.path))["result"] for game in games)


@pytest.mark.slow
def test_a_deleted_game_is_counted_if_it_was_over_and_aborted_if_not(own):
    stack = own(worker=False, real=True)
    api, ada, bo = stack.api, Player(stack.api), Player(stack.api)

    def delete(seat):
        run = quatro("admin", "delete-game", seat.id, redis_url=stack.redis.url)
        assert (run.returncode, run.stdout) == (0, ""), run.stderr
        refused(api.get(seat.path), 404, "not_found")

    for ends in (True, False):
        seats = [ada.seek(), bo.seek()]
        make_moves(seats, by=seats[1], count=3)
        version = ok(seats[1].act("leave"))["version"] if ends else seats[0].get()["version"]
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(api.get, f"{seats[0].path}/events", after=version, wait="change")
            eventually(lambda: api.metric("quatro_waiters"))
            delete(seats[0])
            assert waiting.result(timeout=10).status_code in (200, 404, 503)  # as it went
    assert [(r["outcome"], r["replay"]) for r in ada.history()] == [
        ("aborted", False),
        ("win", False),
    ]
    assert (ada.record()["games"], ada.notices()[-1]["type"]) == (1, "game_finished")

    delete(waiting := ada.seek())
    assert stack.redis.client.keys("*:lobby:*") + stack.redis.client.keys("*:game:*") == []
    assert ada.seek().id != waiting.id


@pytest.mark.parametrize("status", ["open", "playing", "cancelled"])
def test_a_deleted_tournament_is_gone_and_its_games_are_played_out(own, status):
    stack = own()
    api, ada, bo = stack.api, Player(stack.api), Player(stack.api)
    cup, other = Cup(ada, public=True), Cup(ada, public=True)
    if status != "open":
        cup.begin([ada, bo])
        seat = eventually(lambda: cup.seat_of(bo))
    if status == "cancelled":
        ok(cup.cancel())

    def delete():
        return quatro("admin", "delete-tournament", cup.id, redis_url=stack.redis.url)

    assert delete().returncode == 0
    if status != "open":
        assert ok(seat.act("leave"))["status"] == "finished"
        eventually(bo.history)
    refused(api.get(cup.path), 404, "not_found")
    assert [each["id"] for each in ok(api.get("/v1/tournaments"))["items"]] == [other.id]
    assert stack.redis.client.exists(*(keys.tournament(cup.id, part) for part in HASH_NAMES)) == 0
    assert "no tournament" in delete().stderr
