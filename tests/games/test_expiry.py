"""What idle time does to a game, and what a long stop of the service does not."""

from quatro.games.jobs import SEATING, TO_LADDER, UPKEEP
from quatro.jobs.migrations import MIGRATIONS
from quatro.store import keys
from quatro.store.clock import DAY_MS
from quatro.store.queues import HOUSEKEEPING
from tests.support.api import ok, refused
from tests.support.ladder import Player
from tests.support.receivers import LOOPBACK, Receiver, set_webhook
from tests.support.servers import eventually
from tests.support.stored import do_due_jobs, do_job, service_on
from tests.support.tournaments import Cup

DAY = 86_400


def test_an_idle_game_is_ended_and_told_of_and_then_kept_like_any_other(own):
    stack = own(worker=False, **LOOPBACK)
    ada = Player(stack.api)
    seat = stack.api.create(ada.token)
    guest = stack.api.join(seat.id)
    assert service_on(stack.redis, seconds_later=400 * DAY).games.get(seat.id).status == "playing"
    with Receiver() as chat:
        ok(set_webhook(guest, chat.url))
        assert do_job(stack.redis, UPKEEP, seat.id, seconds_later=30 * DAY + 60)
        assert seat.get()["result"] == {"winners": [], "reason": "abandoned"}
        needs = service_on(stack.redis).games.load_draft(seat.id).before.needs
        assert [delivery.turn for delivery in needs.deliveries.values()] == ["end"]

    assert do_job(stack.redis, TO_LADDER.kind, seat.id, seconds_later=31 * DAY)
    assert ada.notices()[-1]["type"] == "game_finished"
    assert [(each["id"], each["outcome"]) for each in ada.history()] == [(seat.id, "aborted")]
    assert do_job(stack.redis, UPKEEP, seat.id, seconds_later=59 * DAY)
    assert seat.replay()["id"] == seat.id
    assert do_job(stack.redis, UPKEEP, seat.id, seconds_later=61 * DAY)
    refused(stack.api.get(seat.path), 404, "not_found")


def test_nothing_expires_while_the_whole_service_is_stopped(own):
    stack = own(worker=False)
    api, ada, bo = stack.api, Player(stack.api), Player(stack.api)
    finished, _ = api.start()
    ok(finished.act("leave"))
    seats = [finished, api.start()[0], api.create(), api.create(ada.token, invite=[bo.name])]
    cup = Cup(ada)
    service = service_on(stack.redis)
    service.heartbeat.beat_for_worker()
    stack.apps[0].extensions["quatro"].close()

    real_now = service.clock.now
    service.clock.now = lambda: real_now() + 90 * DAY_MS  # as when an old backup is restored
    for has_beaten in (False, True):
        if has_beaten:
            service.heartbeat.beat_for_worker()
        do_due_jobs(service, UPKEEP, SEATING)
        statuses = [service.games.get(seat.id).status for seat in seats]
        assert statuses == ["finished", "playing", "waiting", "waiting"]
        assert service.tournaments.get(cup.id).status == "open"
    left_ms = service.games.expiry_time(service.games.get(finished.id)) - service.clock.now()
    assert 29.9 < left_ms / DAY_MS < 30.1


def test_a_backlog_of_upkeep_delays_no_one(own):
    stack = own(worker=False)
    with stack.redis.client.pipeline(transaction=False) as backlog:
        for bucket in keys.BUCKETS:
            overdue = {keys.make_game_id(bucket=bucket): 1 for _ in range(1500)}
            backlog.zadd(HOUSEKEEPING.key(bucket), overdue)
        backlog.execute()
    stack.redis.client.hset(keys.MIGRATIONS, mapping=dict.fromkeys(MIGRATIONS, "done"))
    stack.run_jobs_in_process()
    seat = Player(stack.api).seek(bot_after=0.5, players=3)
    eventually(lambda: seat.get()["status"] != "waiting")
    assert service_on(stack.redis).schedule.count_due(HOUSEKEEPING) > 50 * len(keys.BUCKETS)
