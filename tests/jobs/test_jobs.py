"""Queues, leases, and the worker's threads, with kinds of job that are the tests' own."""

import threading
from contextlib import ExitStack
from queue import SimpleQueue

import pytest

from quatro.errors import Damaged
from quatro.jobs import watcher
from quatro.jobs.handlers import Handlers
from quatro.jobs.worker import JobWorker, ReadyJobs
from quatro.store import keys
from quatro.store.queues import BOTS, GENERAL, JobKind
from tests.support.servers import RedisServer, eventually
from tests.support.stored import service_on

GREET = JobKind("greet", GENERAL)
JOB = GREET.job(keys.bucket_for("ada") + "ada")
LEASE_SECONDS = GENERAL.lease_ms / 1000
PATIENCE = 20  # only keeps a failure from hanging


@pytest.fixture
def redis(launch):
    return launch(RedisServer)


@pytest.fixture
def work(redis, monkeypatch):
    """Starts a worker that reads no bucket unprompted. It returns the subjects that it greets."""
    monkeypatch.setattr(watcher, "REREAD_SECONDS", 10**7)
    with ExitStack() as running:

        def start(others=None):
            service, greeted = service_on(redis), SimpleQueue()

            def greet(lease):
                lease.finish()
                greeted.put(lease.job.subject)

            running.callback(service.close)
            handlers = Handlers({GREET: greet, **(others or {})})
            running.enter_context(JobWorker(service, [GENERAL], handlers))
            eventually(lambda: redis.client.pubsub_channels())
            # The first may be found by the reading of every bucket that follows subscribing.
            for subject in ("00first", "00second"):
                service.schedule.add(GREET.job(subject), due=1)
                assert greeted.get(timeout=PATIENCE) == subject
            return greeted

        yield start


def at(redis, seconds):
    """A schedule whose clock stands still."""
    service = service_on(redis)
    service.clock.now = lambda: int(1000 * seconds)
    return service.schedule


def test_a_job_runs_when_it_falls_due(redis, work):
    greeted, schedule = work(), service_on(redis).schedule
    due = schedule.clock.now() + 500
    schedule.add(JOB, due)
    assert greeted.get(timeout=PATIENCE) == JOB.subject
    assert schedule.clock.now() > due - 100


def test_jobs_that_fail_stay_and_hold_up_no_other(redis, work):
    schedule = service_on(redis).schedule
    failing = JobKind("failing", GENERAL)
    jobs = [failing.job(f"00job{index}") for index in range(watcher.MAX_JOBS_PER_BUCKET + 5)]
    for job in jobs:
        schedule.add(job, due=1)
    greeted = work({failing: lambda lease: 1 / 0})
    redis.client.zadd(GENERAL.key("00"), {GREET.job("00last").name: 2})
    schedule.add(failing.job("00prompt"), due=1)
    assert greeted.get(timeout=PATIENCE) == "00last"
    assert {filed.job for filed in schedule.find(GENERAL)} >= set(jobs)


def test_a_slow_job_holds_up_no_other_kind_and_never_runs_beside_itself(redis, work):
    slow, begun, may_end = JobKind("slow", GENERAL, threads=3), SimpleQueue(), threading.Event()

    def dawdle(lease):
        begun.put(lease.job.subject)
        may_end.wait(PATIENCE)
        lease.finish()

    greeted, schedule = work({slow: dawdle}), service_on(redis).schedule
    schedule.add(slow.job("00big"), due=1)
    assert begun.get(timeout=PATIENCE) == "00big"
    for job in (slow.job("00big"), slow.job("00small"), JOB):
        schedule.add(job, due=1)
    assert (begun.get(timeout=PATIENCE), greeted.get(timeout=PATIENCE)) == ("00small", JOB.subject)
    assert begun.empty()
    may_end.set()
    assert begun.get(timeout=PATIENCE) == "00big"


def test_a_job_that_was_filed_while_no_one_listened_is_found_on_reconnecting(redis, work):
    greeted = work()
    redis.client.zadd(JOB.key, {JOB.name: 1})
    redis.client.client_kill_filter(_type="pubsub")
    assert greeted.get(timeout=PATIENCE) == JOB.subject


def test_a_job_that_is_never_announced_is_found_all_the_same(redis, work, monkeypatch):
    monkeypatch.setattr(watcher, "REREAD_SECONDS", 0.5)
    greeted = work()
    redis.client.zadd(JOB.key, {JOB.name: 1})
    assert greeted.get(timeout=PATIENCE) == JOB.subject


def test_a_job_that_another_worker_took_and_died_with_comes_again(redis, work):
    greeted, lease_end = work(), service_on(redis).clock.now() + 1000
    redis.client.zadd(JOB.key, {JOB.name: lease_end})
    redis.client.publish(GENERAL.channel, f"1 {JOB.name}")
    assert greeted.get(timeout=PATIENCE) == JOB.subject


def test_a_lease_lapses_unless_it_is_renewed(redis):
    first = at(redis, 100)
    first.add(JOB, due=100_001)
    assert first.lease(JOB) is None
    first.add(JOB, due=100_000)
    lease = first.lease(JOB)
    assert at(redis, 99 + LEASE_SECONDS).lease(JOB) is None
    for now in (100_500, 101_000):
        first.clock.now = lambda now=now: now
        assert lease.renew()
    assert at(redis, 100 + LEASE_SECONDS).lease(JOB) is None
    second = at(redis, 101 + LEASE_SECONDS).lease(JOB)
    assert (lease.renew(), lease.finish()) == (False, False)
    assert second.finish()
    assert first.find(GENERAL) == []


def test_a_job_that_is_filed_again_meanwhile_is_not_lost(redis):
    schedule = at(redis, 100)
    schedule.add(JOB, due=0)
    lease = schedule.lease(JOB)
    schedule.add(JOB, due=100_000)
    assert not lease.finish()
    assert schedule.find(GENERAL) == [(100_000, JOB)]


def test_a_damaged_record_puts_its_job_off(redis):
    def handler(lease):
        raise Damaged("game")

    schedule = at(redis, 100)
    schedule.add(JOB, due=0)
    Handlers({GREET: handler}).run(schedule.lease(JOB))
    assert schedule.find(GENERAL) == [(160_000, JOB)]


def test_what_would_be_lost_or_misread_is_refused():
    for subject in ("ada", "00 ada", "00/ada"):
        with pytest.raises(ValueError, match="subject"):
            GREET.job(subject)
    with pytest.raises(ValueError, match="one name"):
        Handlers({GREET: print, JobKind("greet", GENERAL): print})


def test_owners_take_turns():
    ready, kind = ReadyJobs(), JobKind("bot_move", BOTS, has_owners=True)
    greedy = [kind.job(f"00game{number}", "greedy") for number in range(100)]
    modest = kind.job("00mine", "modest")
    for job in [*greedy, greedy[0], modest]:
        ready.add(job)
    assert ready.take(0, limit=3) == [greedy[0], modest, greedy[1]]
