from types import SimpleNamespace

import pytest

from quatro.store import clock


@pytest.fixture
def world(monkeypatch):
    """This machine's time, and a Redis whose clock is `ahead` and whose answers take `delay`."""
    world = SimpleNamespace(time=50.0, ahead=1000, delay=0, asked=0)

    def run(*_):
        world.asked += 1
        answer = (int(world.time + world.ahead), 0)
        world.time += world.delay
        return answer

    monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=lambda: world.time))
    world.clock = clock.Clock(SimpleNamespace(run=run))
    return world


def test_it_runs_on_by_itself_and_then_asks_again(world):
    assert world.clock.now() == 1_050_000
    world.time, world.ahead = 59, 2000
    assert (world.clock.now(), world.asked) == (1_059_000, 1)
    world.time = 60
    assert (world.clock.now(), world.asked) == (2_060_000, 2)


def test_probes_do_not_keep_it_from_following_redis(world):
    world.clock.now()
    world.ahead = 2000
    for world.time in range(55, 100, 5):
        world.clock.synchronise()
    assert world.clock.now() == 2_095_000


def test_a_slow_answer_is_not_believed_and_it_asks_again_soon(world):
    world.clock.now()
    world.time, world.ahead, world.delay = 60, 2000, 0.5
    assert world.clock.now() == 1_060_500
    world.time, world.delay = 61, 0
    assert world.clock.now() == 2_061_000
