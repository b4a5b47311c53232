import threading

import pytest

from quatro.errors import Damaged
from quatro.jobs import lanes
from quatro.jobs.handlers import Handlers
from quatro.jobs.job import Kind
from quatro.jobs.thinker import FairQueue
from quatro.jobs.worker import Worker
from quatro.store import keys
from tests.support.servers import RedisServer, eventually
from tests.support.stored import service_on

GREET = Kind("greet", lanes.TASKS)
JOB = GREET.job(keys.bucket_for("ada") + "ada")
LEASE_SECONDS = lanes.TASKS.lease_milliseconds / 1000


@pytest.fixture
def redis(launch):
    return launch(RedisServer)


def at(redis, seconds):
    """A schedule whose clock stands still."""
    service = service_on(redis)
    service.clock.now = lambda: int(1000 * seconds)
    return service.schedule


def test_a_new_kind_of_job_is_one_handler_and_others_do_not_hold_it_up(redis):
    service, stop, greeted = service_on(redis), threading.Event(), []
    failing, unknown = Kind("failing", lanes.TASKS), Kind("unknown", lanes.TASKS)

    def greet(lease):
        greeted.append(lease.job.subject)
        lease.finish()

    for index in range(20):  # more than are taken from a bucket at once
        for kind in (failing, unknown):
            service.schedule.add(kind.job(f"{JOB.subject}{index}"), due=1)
    service.schedule.add(JOB, due=2)
    handlers = Handlers({GREET: greet, failing: lambda lease: 1 / 0})
    threads = Worker(service.schedule, handlers, service.heartbeat, stop).start()
    try:
        eventually(lambda: greeted)
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    assert greeted == [JOB.subject]
    assert redis.client.zcard(keys.jobs(JOB.name[:2], "tasks")) == 40


def test_a_lease_lapses_unless_it_is_renewed(redis):
    first = at(redis, 100)
    first.add(JOB, due=100_001)
    assert first.lease(JOB) is None
    first.add(JOB, due=100_000)
    lease = first.lease(JOB)
    assert at(redis, 99 + LEASE_SECONDS).lease(JOB) is None
    first.clock.now = lambda: 101_000
    assert lease.renew()
    assert at(redis, 100 + LEASE_SECONDS).lease(JOB) is None
    second = at(redis, 101 + LEASE_SECONDS).lease(JOB)
    assert (lease.renew(), lease.finish()) == (False, False)
    assert second.finish()
    assert at(redis, 10**6).due(lanes.TASKS) == []


def test_a_job_that_is_filed_again_meanwhile_is_not_lost(redis):
    schedule = at(redis, 100)
    schedule.add(JOB, due=0)
    lease = schedule.lease(JOB)
    schedule.add(JOB, due=100_000)
    assert not lease.finish()
    assert schedule.due(lanes.TASKS) == [JOB]


def test_a_damaged_record_puts_its_job_off(redis):
    def handler(lease):
        raise Damaged("game")

    schedule = at(redis, 100)
    schedule.add(JOB, due=0)
    Handlers({GREET: handler}).run(schedule.lease(JOB))
    assert (at(redis, 159).due(lanes.TASKS), at(redis, 160).due(lanes.TASKS)) == ([], [JOB])


def test_what_would_be_lost_or_misread_is_refused():
    with pytest.raises(ValueError, match="no new kind"):
        Kind("pairing", lanes.CHORES)
    for subject in ("ada", "00 ada", "00/ada"):
        with pytest.raises(ValueError, match="subject"):
            GREET.job(subject)
    with pytest.raises(ValueError, match="one name"):
        Handlers({GREET: print, Kind("greet", lanes.TASKS): print})


def test_owners_take_turns_at_the_thinkers():
    queue, kind = FairQueue(), Kind("bots", lanes.BOTS)
    greedy = [kind.job(f"00game{number}", "greedy") for number in range(100)]
    modest = kind.job("00mine", "modest")
    for job in [*greedy, greedy[0], modest]:
        queue.add(job)
    assert [queue.pop() for _ in range(3)] == [greedy[0], modest, greedy[1]]
