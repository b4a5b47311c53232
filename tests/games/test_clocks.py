from unittest.mock import Mock

from quatro.games.jobs import CLOCK
from quatro.jobs.catalogue import handlers_of
from quatro.rules import parse_move
from quatro.store import keys
from tests.support.positions import move
from tests.support.servers import RedisServer
from tests.support.stored import service_on
from tests.support.tables import table_after


def test_a_move_that_overtakes_its_clock_costs_the_next_player_nothing(launch):
    service = service_on(launch(RedisServer))
    service.heartbeat = Mock(up_since=Mock(return_value=0))
    games, handlers = service.games, handlers_of(service)
    table, _ = table_after("R2 / Y5", turn_seconds=10)
    table.id = keys.game_id()

    def lease_at(now):
        service.clock.now = lambda: now
        return service.schedule.lease(CLOCK.job(table.id))

    def play(table, now):
        table.play(0, parse_move(move("R2 0")), now)
        return 0

    assert games.create(table)
    overtaken = lease_at(10_000)
    games.change(table.id, play)
    handlers.run(overtaken)
    after = games.get(table.id)
    assert (after.result, after.turn, after.deadline) == (None, 1, 20_000)

    assert lease_at(19_999) is None
    handlers.run(lease_at(20_000))
    assert games.get(table.id).result == ([0], "forfeit")
