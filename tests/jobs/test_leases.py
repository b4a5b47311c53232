from quatro.jobs import lanes
from quatro.jobs.job import Kind
from quatro.store import keys
from tests.support.servers import RedisServer
from tests.support.stored import service_on


def test_a_lease_that_was_renewed_can_be_renewed_again_and_finished(launch):
    service, job = service_on(launch(RedisServer)), Kind("long", lanes.TASKS).job(keys.game_id())
    service.clock.now = lambda: 1000
    service.schedule.add(job, due=1000)
    lease = service.schedule.lease(job)
    for now in (1500, 2000):
        service.clock.now = lambda now=now: now
        assert lease.renew()
    assert lease.finish()
    service.clock.now = lambda: 1_000_000
    assert service.schedule.due(lanes.TASKS) == []
