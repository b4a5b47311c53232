"""Redis or the worker down, frozen or full."""

import random
import signal
import time
from datetime import datetime
from functools import partial

import pytest

from quatro.games.jobs import CLOCK
from quatro.service import Service
from quatro.settings import Settings
from quatro.store import clock
from quatro.store.failures import StorageUnavailable
from tests.support.api import Api, at_once, new_key, ok, play_out, refused
from tests.support.proxy import Relay
from tests.support.servers import DURABLE, Gunicorn, RedisServer, Worker, eventually
from tests.support.stored import edit_game, service_on
from tests.support.whole_service import assert_got_a_fresh_turn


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


def test_a_full_redis_gives_503s_and_damages_no_game(own):
    stack = own(rate_limit="on")
    seats = stack.api.position("R2 / Y5")
    before = seats[0].get()
    stack.redis.client.config_set("maxmemory", 1)
    for response in (seats[0].send("R2 0"), stack.api.post("/v1/games")):
        assert "is full" in refused(response, 503, "unavailable")["detail"]
    assert seats[0].get() == before
    stack.redis.client.config_set("maxmemory", 0)
    assert play_out(seats)["status"] == "finished"


def test_downtime_is_not_charged_and_a_late_move_counts(own, launch):
    stack = own(worker=False)
    late, idle = (stack.api.position("R2 / Y5", turn_seconds=600)[0] for _ in range(2))
    went_down = service_on(stack.redis).clock.now()

    def run_out(play):
        play[3] = went_down

    for seat in (late, idle):
        edit_game(stack.redis, seat.id, "play", run_out)
        stack.redis.client.zadd(CLOCK.job(seat.id).key, {seat.id: went_down})
    assert late.play("R2 0")["version"] == 3
    launch(Worker, stack.redis.url)
    (restarted,) = idle.events(wait="change", after=2)
    assert (restarted["type"], restarted["seat"]) == ("turn_started", 0)
    assert datetime.fromisoformat(restarted["deadline"]).timestamp() >= went_down / 1000 + 600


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
    assert_got_a_fresh_turn(ada)
