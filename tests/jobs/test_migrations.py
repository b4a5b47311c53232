"""Migrations run once, and a worker may die anywhere in them."""

import threading
from itertools import count
from unittest.mock import patch

import pytest

from quatro.games.jobs import SEATING, TO_LADDER
from quatro.jobs import migrations
from quatro.jobs.migrations import MIGRATION, MIGRATIONS
from quatro.jobs.worker import JobWorker
from quatro.ladder.closing import CLOSING
from quatro.players.attempts import UNKEYED_ATTEMPT
from quatro.store import keys
from quatro.store.queues import GENERAL, HOUSEKEEPING
from quatro.tournaments.repository import TOURNAMENT_STEP
from tests.compatibility.snapshot_upgrades import RELEASES, load
from tests.support.api import Seat, play_out
from tests.support.ladder import Player, pages
from tests.support.servers import RedisServer, eventually
from tests.support.stored import (
    do_due_jobs,
    do_job,
    dying,
    is_packed,
    long_game,
    play_every_seat,
    service_on,
)

FAR = 2**42
NAMES = ("ada", "bob", "cyd")
OLD_JOBS = {
    "sweeps": CLOSING.job("01eve"),
    "chores": TO_LADDER.kind.job("05" + "0" * 24),
    "tournaments": TOURNAMENT_STEP.job(keys.make_game_id()),
}


@pytest.fixture
def redis(launch):
    return launch(RedisServer)


@pytest.fixture
def old_games(redis, monkeypatch):
    """Their ids, in a Redis that needs every migration for several steps."""
    monkeypatch.setattr(migrations, "BATCH_SIZE", 2)
    with patch.object(keys, "BUCKETS", ["05"]):
        game_ids = [long_game(redis, rounds=1) for _ in range(5)]
    # Nothing is to be done until they expire, and more share a time than one step takes.
    redis.client.zadd(
        HOUSEKEEPING.key("05"), {each: FAR + n // 3 for n, each in enumerate(game_ids)}
    )
    for name in NAMES:
        service_on(redis).players.register(name, UNKEYED_ATTEMPT)
        redis.client.hdel(keys.player(name), "listed")
        redis.client.zadd(keys.ladder("ranks"), {f"4975000000-{name}": 0})
    redis.client.delete(keys.ladder("names"), keys.ladder("board"))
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
    assert redis.client.zcard(keys.ladder("board")) == len(NAMES)
    assert not redis.client.exists(keys.ladder("ranks"))
    assert all(key.endswith((b":chores", b":general")) for key in redis.client.keys("*:jobs:*"))
    schedule = service_on(redis).schedule
    assert sorted(job.name for _, job in schedule.find(HOUSEKEEPING)) == sorted(game_ids)
    assert {job: due for due, job in schedule.find(GENERAL)} == dict.fromkeys(
        OLD_JOBS.values(), FAR
    )


def test_a_second_start_walks_nothing(redis, old_games):
    with JobWorker(service := service_on(redis)):
        eventually(lambda: is_done(redis))
        eventually(lambda: redis.client.zscore(migrations.JOB.key, migrations.JOB.name) is None)
    service.close()
    check_migrated(redis, old_games)

    redis.client.config_resetstat()
    with JobWorker(service := service_on(redis)):
        eventually(lambda: "migrations" not in [each.name for each in threading.enumerate()])
    service.close()
    do_due_jobs(service, MIGRATION)
    sent = redis.client.info("commandstats")
    assert not sent.keys() & {"cmdstat_zadd", "cmdstat_zrange", "cmdstat_zrangebylex"}


def test_a_worker_may_die_after_any_command(redis, old_games):
    go_back = redis.mark("*")
    for last in count(1):
        migrations.schedule_if_unfinished(service_on(redis))
        try:
            # Every write is a script.
            do_due_jobs(dying(service_on(redis), after=last, calls_of="run"), MIGRATION)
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
    migrations.split_off_housekeeping(service, "")
    assert (service.schedule.find(GENERAL), service.schedule.find(HOUSEKEEPING)) == ([(5, job)], [])


def test_a_game_that_is_counted_during_the_recount_is_not_lost(own):
    stack = own(worker=False)
    ada, service = Player(stack.api, "ada"), service_on(stack.redis)
    stack.redis.client.zadd(keys.ladder("ranks"), {"4975000000-ada": 0})

    def play_a_bot():
        seat = ada.seek(bot_after=0)
        assert do_job(stack.redis, SEATING, seat.id)
        play_every_seat(stack.redis, seat.id)
        assert do_job(stack.redis, TO_LADDER.kind, seat.id)
        return ada.record()

    def read_and_then_play(*arguments, **options):
        found = list(read(*arguments, **options))
        if len(found) == 2:
            records.append(play_a_bot())
        return found

    records, read = [play_a_bot(), play_a_bot()], service.records.newest_first
    with patch.object(service.records, "newest_first", read_and_then_play):
        migrations.rank_by_bot_games(service, "")
    assert ada.record() == records[2] and records[2]["bot_games"] == 3


@pytest.mark.parametrize("release", RELEASES)
def test_an_earlier_releases_players_are_ranked_by_their_games_against_bots(own, release):
    stack = own(worker=False, keep_days=0)
    redis, api = stack.redis, stack.api
    fixture = load(redis, "ranks", release, just_taken=True)
    ada, bob = (Player(api, name, fixture["tokens"][name]) for name in ("ada", "bob"))

    stack.run_jobs_in_process()
    eventually(lambda: is_done(redis) and len(ada.history()) == 21)
    board = list(pages(api, "/v1/leaderboard"))
    assert [
        (each["name"], each["bot_games"], bool(each["rank"])) for each in board if not each["bot"]
    ] == [
        ("ada", 10, True),
        ("bob", 0, False),
        ("cyd", 0, False),
    ]
    assert [each["rating"] for each in board if each["bot"]] == [2060, 1500, 270]
    for player in (ada, bob):
        now, old = player.record(), fixture["players"][player.name]
        assert all(now[field] == old[field] for field in ("wins", "draws", "losses", "uncertainty"))
        assert now["rating"] == old["rating"] or now["held"]


def test_what_the_first_release_left_is_caught_up(own):
    stack = own(worker=False)
    redis, api = stack.redis, stack.api
    fixture = load(redis, "backlog", "1.0.0", just_taken=True)
    ada = Player(api, "ada", fixture["tokens"]["ada"])
    playing = [Seat(api, each) for each in fixture["games"]["playing"]]
    bots_turn = Seat(api, fixture["games"]["bots_turn"][0])

    stack.run_jobs_in_process()
    eventually(lambda: all(is_packed(redis, each) for each in fixture["finished"].values()))
    finished = [fixture["finished"][name] for name in ("uncounted", "counted")]
    assert ([each["id"] for each in ada.history()], ada.record()["wins"]) == (finished, 2)
    eventually(lambda: is_done(redis))
    assert {"ada", "bob"} <= {each["name"] for each in pages(api, "/v1/players")}
    assert bots_turn.get(wait="turn")["turn"] == 0
    play_out(playing)
    eventually(lambda: ada.record()["games"] == 3)
    assert [each["type"] for each in ada.notices()] == ["game_started", "game_finished"]
