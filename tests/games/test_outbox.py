"""An outbox entry is filed with its commit, delivered once, and outlived by its game."""

from functools import partial
from unittest.mock import Mock

import pytest

from quatro.games.jobs import TO_LADDER, UPKEEP
from quatro.jobs import outbox
from quatro.ladder.results import LadderRecorder
from quatro.store import keys
from tests.support.api import at_once, ok
from tests.support.ladder import Player, make_moves
from tests.support.stored import SKEW, do_job, service_on

YEAR = 365 * 86_400


@pytest.fixture
def ended(own):
    """A stack with no worker, a rated game that has just ended, and its winner."""
    stack = own(worker=False)
    ada, bo = Player(stack.api), Player(stack.api)
    seats = [ada.seek(), bo.seek()]
    make_moves(seats, by=seats[1], count=3)
    ok(seats[1].act("leave"))
    return stack.redis, seats[0], ada


def is_entered_once(player):
    told = [notice["type"] for notice in player.notices()]
    counts = (player.record()["games"], len(player.history()))
    return (told, counts) == (["game_started", "game_finished"], (1, 1))


def test_a_game_does_not_expire_before_its_outbox_is_empty(ended):
    redis, seat, ada = ended
    assert do_job(redis, UPKEEP, seat.id, seconds_later=YEAR)
    assert redis.client.exists(keys.game(seat.id))
    assert do_job(redis, TO_LADDER.kind, seat.id, seconds_later=YEAR)
    assert do_job(redis, UPKEEP, seat.id, seconds_later=YEAR)
    assert is_entered_once(ada)
    assert [redis.client.ttl(key) > 0 for key in redis.client.keys(f"*{seat.id}")] == [True] * 2
    assert redis.client.keys("*:jobs:*") + redis.client.keys("*:games:*") == []


@pytest.mark.parametrize("dies_in", ["receive", "commit", "forget"])
def test_it_is_delivered_once_wherever_its_worker_dies(ended, dies_in):
    redis, seat, ada = ended
    service = service_on(redis, SKEW)
    results = LadderRecorder(service.games, service.players, service.ladder)
    setattr(service.games if dies_in == "commit" else results, dies_in, Mock(side_effect=OSError))
    with pytest.raises(OSError):
        lease = service.schedule.lease(TO_LADDER.kind.job(seat.id))
        outbox.make_handler(service, TO_LADDER, results)(lease)
    assert do_job(redis, TO_LADDER.kind, seat.id, seconds_later=10)
    assert not do_job(redis, TO_LADDER.kind, seat.id, seconds_later=YEAR)
    assert is_entered_once(ada) and service.games.get(seat.id).header.counted
    assert redis.client.ttl(keys.ladder("counted", seat.id)) > 0


def test_workers_that_deliver_at_once_or_from_an_old_read_count_once(own):
    stack = own(worker=False)
    ada, bo, service = Player(stack.api), Player(stack.api), service_on(stack.redis)
    seats = [ada.seek(), bo.seek()]
    begun = service.games.get(seats[0].id)
    make_moves(seats, by=seats[1], count=3)
    ok(seats[1].act("leave"))
    receive = LadderRecorder(service.games, service.players, service.ladder).receive
    at_once(*[partial(receive, game) for game in (begun, service.games.get(begun.id)) * 3])
    receive(begun)
    assert is_entered_once(ada) and is_entered_once(bo)
