"""Redis or the worker down, frozen or full."""

import random
import signal
import socket
import threading
import time
from functools import partial

import pytest

from quatro.api.parsing import MAX_BODY_SECONDS
from quatro.server.connections import SEND_TIMEOUT_SECONDS
from quatro.service import Service
from quatro.settings import Settings
from quatro.store import clock, keys
from quatro.store.failures import StorageUnavailable
from tests.support.api import Api, at_once, new_key, ok, play_out, refused
from tests.support.proxy import Relay
from tests.support.servers import DURABLE, Gunicorn, RedisServer, Worker, eventually
from tests.support.stored import edit_game
from tests.support.whole_service import assert_got_its_time_back


@pytest.mark.parametrize("outage", ["dead", "frozen"])
def test_without_redis_it_says_503_and_then_recovers(own, outage):
    stack = own(*DURABLE, worker=False, real=True)
    api, key = stack.api, new_key()
    ada, _ = api.position("R2 / Y5")
    if outage == "dead":
        stack.redis.kill()
    else:
        stack.redis.signal_all(signal.SIGSTOP)
    for response in (ada.send("R2 0", key), api.get("/readyz"), api.post("/v1/games")):
        refused(response, 503, "unavailable")
        assert response.headers["retry-after"] == "1"
    ok(api.get("/healthz"))
    if outage == "dead":
        stack.redis.start()
    else:
        stack.redis.signal_all(signal.SIGCONT)
    assert ada.play("R2 0", key=key)["version"] == 3


def test_a_silent_redis_is_asked_only_once(stack, launch):
    """A second try would double the time to a 503."""
    with Relay(stack.redis.port) as relay:
        api, asked = Api(launch(Gunicorn, f"redis://127.0.0.1:{relay.port}").url), []
        game = api.create()

        def go_silent_if_asked(request):  # only then, since the server may open a new connection
            if game.id.encode() in request:
                asked.append(request)
                relay.go_silent()
            return False

        relay.drops_reply_to = go_silent_if_asked
        refused(api.get(game.path), 503, "unavailable")
        assert len(asked) == 1


def test_a_request_ends_at_its_first_silence_even_over_the_time_or_the_memory(launch, monkeypatch):
    """It could do without either, but each would add a second to its 503."""
    monkeypatch.setattr(clock, "SYNC_INTERVAL_SECONDS", 0)
    redis = launch(RedisServer)
    service = Service(Settings(redis_url=redis.url))
    service.clock.now()
    redis.signal_all(signal.SIGSTOP)
    for step in (partial(service.quota.admit, "client", "new"), service.clock.now):
        with pytest.raises(StorageUnavailable):
            step()
    assert service.connection.timeouts == 2


def test_a_queue_behind_a_frozen_redis_fails_with_its_head(own):
    stack = own(worker=False, redis_connections=2, real=True)
    game = stack.api.create()
    stack.redis.signal_all(signal.SIGSTOP)
    for response in at_once(*[partial(stack.api.get, game.path)] * 40):
        refused(response, 503, "unavailable")
    assert "PoolExhausted" not in stack.server.log  # two at a time, they would have got that far


def test_a_full_redis_refuses_new_games_and_lets_the_others_finish(own):
    stack = own(rate_limit="on")
    seats = stack.api.position("R2 / Y5")
    stack.redis.client.config_set("maxmemory", 1)
    assert "is full" in refused(stack.api.post("/v1/games"), 503, "unavailable")["detail"]
    assert play_out(seats)["status"] == "finished"


def test_a_late_move_counts_until_the_clock_has_been_looked_at(own):
    stack = own(worker=False)
    late, _ = stack.api.position("R2 / Y5", turn_seconds=600)

    def run_out(play):
        play[3] = 1

    edit_game(stack.redis, late.id, "play", run_out)
    assert late.play("R2 0")["version"] == 3


@pytest.mark.slow
def test_with_many_workers_killed_at_random_each_job_takes_effect_once(own, launch):
    stack = own(worker=False)
    workers = [launch(Worker, stack.redis.url) for _ in range(3)]
    options = {"bots": ["random"], "turn_seconds": 1, "first_seat": 1}
    games = [stack.api.create(**options) for _ in range(60)]
    print("seed", seed := random.randrange(10**6))
    chance = random.Random(seed)
    for game in chance.sample(games, 4):
        # Just as some game's next job is done, and so in the midst of others.
        for version in range(1, chance.randint(1, 2) + 1):  # a version yet to come is refused
            game.events(wait="change", after=version)
        (worker := chance.choice(workers)).kill()
        worker.start()
    for game in games:
        assert ok(stack.api.get(game.path, wait="turn"))["result"]["winners"] == [1]
        kinds = [event["type"] for event in game.events()]
        assert (kinds.count("placed"), kinds.count("left"), kinds.count("finished")) == (1, 1, 1)
    eventually(lambda: not stack.redis.client.keys("*:jobs:[bc][ol]*"))


@pytest.mark.parametrize("outage", ["killed", pytest.param("frozen", marks=pytest.mark.slow)])
@pytest.mark.slow
def test_an_outage_of_every_api_server_is_not_charged(own, outage):
    stack = own(real=True)
    ada, _ = stack.api.position("R2 / Y5", turn_seconds=4)
    stack.server.kill() if outage == "killed" else stack.server.signal_all(signal.SIGSTOP)
    time.sleep(5)
    stack.server.start() if outage == "killed" else stack.server.signal_all(signal.SIGCONT)
    assert_got_its_time_back(ada)


def web_workers(server):
    return eventually(lambda: len(family := server.family()) == 3 and family[1:])


def wait_until_all_beat(redis, count):
    eventually(lambda: sum(b"subscribed" in v for v in redis.client.hvals(keys.HEARTBEAT)) == count)


@pytest.mark.slow
def test_a_move_that_is_stuck_in_one_frozen_web_worker_loses_no_game(own):
    stack = own(real=True, workers=2)
    frozen, _ = web_workers(stack.server)
    wait_until_all_beat(stack.redis, 2)
    # Each client keeps one connection, and so stays with one of the two web workers.
    clients = [Api(stack.url) for _ in range(16)]
    seats = at_once(*(partial(each.position, "R2 / Y5", turn_seconds=4) for each in clients))
    frozen.suspend()
    threading.Timer(7, frozen.resume).start()
    moved = at_once(*(partial(ada.play, "R2 0") for ada, _ in seats))
    assert [(game["status"], game["turn"]) for game in moved] == [("playing", 1)] * len(seats)
    assert_got_its_time_back(seats[0][1])


@pytest.mark.slow
def test_a_web_worker_that_has_died_does_not_stop_the_clocks(own, launch):
    stack = own(real=True)
    other = launch(Gunicorn, stack.redis.url)
    wait_until_all_beat(stack.redis, 2)
    other.kill()
    ada, _ = stack.api.position("R2 / Y5", turn_seconds=3)
    assert ok(stack.api.get(ada.path, wait="turn"))["result"]["reason"] == "forfeit"
    wait_until_all_beat(stack.redis, 1)


@pytest.mark.slow
def test_a_body_is_not_refused_because_its_web_worker_was_frozen(own):
    stack = own(real=True, worker=False)
    head = (
        b"POST /v1/games HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", stack.server.port), timeout=30) as client:
        client.sendall(head)
        assert b" 100 " in client.recv(1000)
        time.sleep(0.2)  # so that it has begun to wait for the body
        stack.server.signal_all(signal.SIGSTOP)
        time.sleep(max(MAX_BODY_SECONDS, SEND_TIMEOUT_SECONDS) + 0.5)
        stack.server.signal_all(signal.SIGCONT)
        time.sleep(0.2)
        client.sendall(b"{}")
        assert client.recv(1000).startswith(b"HTTP/1.1 201")
