from unittest.mock import Mock

from quatro.games.jobs import CLOCK
from quatro.jobs.catalogue import build_handlers
from quatro.rules import parse_move
from quatro.store import keys
from tests.support.games import game_after
from tests.support.positions import move
from tests.support.servers import RedisServer
from tests.support.stored import service_on


def test_a_move_that_overtakes_its_clock_costs_the_next_player_nothing(launch):
    service = service_on(launch(RedisServer))
    service.heartbeat = Mock(up_since=Mock(return_value=0))
    games, handlers = service.games, build_handlers(service)
    game, _ = game_after("R2 / Y5", turn_seconds=10)
    game.id = keys.make_game_id()

    def lease_at(now):
        service.clock.now = lambda: now
        return service.schedule.lease(CLOCK.job(game.id))

    def play(game, now):
        game.play(0, parse_move(move("R2 0")), now)
        return 0

    assert games.create(game)
    overtaken = lease_at(10_000)
    games.change(game.id, play)
    handlers.run(overtaken)
    after = games.get(game.id)
    assert (after.result, after.turn, after.deadline) == (None, 1, 20_000)

    assert lease_at(19_999) is None
    handlers.run(lease_at(20_000))
    assert games.get(game.id).result == ([0], "forfeit")
