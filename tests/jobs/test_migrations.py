"""Migrations run once, and a worker may die anywhere in them."""

import threading
from itertools import count
from unittest.mock import patch

import pytest

from quatro.games.jobs import UPKEEP
from quatro.jobs import migrations
from quatro.jobs.migrations import MIGRATION, MIGRATIONS
from quatro.jobs.worker import Worker
from quatro.ladder.closing import CLOSING
from quatro.players.attempts import ONCE
from quatro.store import keys
from quatro.store.connection import Direct
from quatro.store.queues import GENERAL
from quatro.tournaments.repository import STEP
from tests.support import released, servers
from tests.support.api import Api, ok, play_out
from tests.support.ladder import Player, make_moves, pages
from tests.support.servers import Gunicorn, RedisServer, eventually
from tests.support.stored import do_due_jobs, is_packed, long_game, service_on

FAR = 2**42
NAMES = ("ada", "bob", "cyd")
OLD_JOBS = {"sweeps": CLOSING.job("01eve"), "tournaments": STEP.job(keys.game_id())}


@pytest.fixture
def redis(launch):
    return launch(RedisServer)


@pytest.fixture
def old_games(redis, monkeypatch):
    """Their ids, in a Redis that needs every migration for several steps."""
    monkeypatch.setattr(migrations, "AT_ONCE", 2)
    with patch.object(keys, "BUCKETS", ["05"]):
        game_ids = [long_game(redis, rounds=1) for _ in range(5)]
    # Nothing is to be done until they expire, and more share a time than one step takes.
    redis.client.zadd(GENERAL.key("05"), {each: FAR + n // 3 for n, each in enumerate(game_ids)})
    for name in NAMES:
        service_on(redis).players.register(name, ONCE)
        redis.client.hdel(keys.player(name), "listed")
    redis.client.delete(keys.ladder("names"))
    for queue, job in OLD_JOBS.items():
        redis.client.zadd(keys.jobs(job.bucket, queue), {job.name: FAR})
    redis.client.zadd(keys.jobs("02", "sweeps"), {"020/sweep": 0, "020/backlog": 0, "02/relist": 0})
    return game_ids


def is_done(redis):
    return redis.client.hvals(keys.MIGRATIONS) == [b"done"] * len(MIGRATIONS)


def check_migrated(redis, game_ids):
    assert is_done(redis)
    assert all(is_packed(redis, each) for each in game_ids)
    assert redis.client.zrange(keys.ladder("names"), 0, -1) == [*map(str.encode, NAMES)]
    assert all(key.endswith(b":chores") for key in redis.client.keys("*:jobs:*"))
    filed = service_on(redis).schedule.find(GENERAL)
    others = {job: due for due, job in filed if job.kind_name != UPKEEP.name}
    assert others == dict.fromkeys(OLD_JOBS.values(), FAR)


def test_a_second_start_walks_nothing(redis, old_games):
    with Worker(service := service_on(redis)):
        eventually(lambda: is_done(redis))
        eventually(lambda: redis.client.zscore(migrations.JOB.key, migrations.JOB.name) is None)
    service.close()
    check_migrated(redis, old_games)

    redis.client.config_resetstat()
    with Worker(service := service_on(redis)):
        eventually(lambda: "migrations" not in [each.name for each in threading.enumerate()])
    service.close()
    do_due_jobs(service, MIGRATION)
    sent = redis.client.info("commandstats")
    assert not sent.keys() & {"cmdstat_zadd", "cmdstat_zrange", "cmdstat_zrangebylex"}


def test_a_worker_may_die_after_any_command(redis, old_games):
    go_back, send = redis.mark("*"), Direct._exchange
    for last in count():
        sent = count()

        def dying(connection, commands, is_durable, sent=sent, last=last):
            replies = send(connection, commands, is_durable)
            if commands[0][0] in ("EVALSHA", "EVAL") and next(sent) == last:  # every write is one
                raise SystemExit
            return replies

        migrations.file_unless_done(service_on(redis))
        try:
            with patch.object(Direct, "_exchange", dying):
                do_due_jobs(service_on(redis), MIGRATION)
            break
        except SystemExit:
            do_due_jobs(service_on(redis, seconds_later=10), MIGRATION)
            check_migrated(redis, old_games)
            go_back()
    assert last > 30


def test_an_old_job_does_not_put_off_the_same_one_filed_since(redis):
    service, job = service_on(redis), OLD_JOBS["tournaments"]
    redis.client.zadd(keys.jobs(job.bucket, "tournaments"), {job.name: FAR})
    service.schedule.add(job, due=5)
    migrations.join_queues(service, "")
    assert service.schedule.find(GENERAL) == [(5, job)]


@pytest.mark.slow
def test_what_the_first_release_left_is_caught_up(redis, launch):
    code = released.code("1.0.0")
    old_server = launch(Gunicorn, redis.url, code=code)
    old_worker = launch(servers.Worker, redis.url, code=code)
    api = Api(old_server.url)
    ada, bob = Player(api, "ada"), Player(api, "bob")
    counted, guests = ada.beat(bob), api.start()
    play_out(guests)
    old_worker.stop()
    uncounted = [ada.seek(), bob.seek()]
    make_moves(uncounted, by=uncounted[1], count=3)
    ok(uncounted[1].act("leave"))
    playing = [ada.seek(), bob.seek()]
    bots_turn = api.create(bots=["random"], first_seat=1)
    old_server.stop()

    api = Api(launch(Gunicorn, redis.url).url)
    for each in (ada, bob, bots_turn, *playing):
        each.api = api
    launch(servers.Worker, redis.url)
    finished = [uncounted[0].id, counted]
    eventually(lambda: all(is_packed(redis, each) for each in (*finished, guests[0].id)))
    assert ([each["id"] for each in ada.history()], ada.record()["wins"]) == (finished, 2)
    eventually(lambda: is_done(redis))
    assert {"ada", "bob"} <= {each["name"] for each in pages(api, "/v1/players")}
    assert bots_turn.get(wait="turn")["turn"] == 0
    play_out(playing)
    eventually(lambda: ada.record()["games"] == 3)
    assert [each["type"] for each in ada.notices()] == ["game_started", "game_finished"]
