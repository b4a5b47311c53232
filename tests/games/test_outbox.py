"""A debt is filed by the commit that makes it, paid once, and outlived by its game."""

from unittest.mock import Mock

import pytest

from quatro.games import outbox
from quatro.games.agenda import CHORE
from quatro.games.debts import RATING
from quatro.ladder.counting import Counter
from quatro.store import keys
from tests.support.api import ok
from tests.support.ladder import Player
from tests.support.stored import do_job, service_on

YEAR = 365 * 86_400


@pytest.fixture
def ended(own):
    """A stack with no worker, a rated game that has just ended, and its winner."""
    stack = own(worker=False)
    ada, bo = Player(stack.api), Player(stack.api)
    seat = ada.seek()
    loser = bo.seek()
    assert not do_job(stack.redis, RATING.kind, seat.id)
    ok(loser.act("leave"))
    return stack.redis, seat, ada


def test_a_game_does_not_expire_with_a_debt(ended):
    redis, seat, ada = ended
    assert do_job(redis, CHORE, seat.id, seconds_later=YEAR)
    assert redis.client.exists(keys.game(seat.id))
    assert do_job(redis, RATING.kind, seat.id, seconds_later=YEAR)
    assert ada.record()["wins"] == 1
    assert do_job(redis, CHORE, seat.id, seconds_later=YEAR)
    assert redis.client.keys(f"*{seat.id}") == [keys.ladder("counted", seat.id).encode()]
    assert redis.client.keys("*:jobs:*") + redis.client.keys("*:games:*") == []


@pytest.mark.parametrize("dies_in", ["receive", "commit", "forget"])
def test_it_is_paid_once_wherever_its_worker_dies(ended, dies_in):
    redis, seat, ada = ended
    service = service_on(redis)
    creditor = Counter(service.ladder, service.players)
    setattr(service.games if dies_in == "commit" else creditor, dies_in, Mock(side_effect=OSError))
    with pytest.raises(OSError):
        lease = service.schedule.lease(RATING.kind.job(seat.id), early=100)
        outbox.payer(service.games, RATING, creditor)(lease)
    assert do_job(redis, RATING.kind, seat.id, seconds_later=10)
    assert not do_job(redis, RATING.kind, seat.id, seconds_later=YEAR)
    assert (ada.record()["games"], service.games.get(seat.id).header.counted) == (1, True)
    assert redis.client.ttl(keys.ladder("counted", seat.id)) > 0
