from unittest.mock import Mock

from quatro.games import rematches, seating
from quatro.model import Game, GameHeader, GameOptions, Seat
from quatro.players.attempts import UNKEYED_ATTEMPT
from quatro.players.credentials import Caller
from quatro.store import keys
from tests.support.servers import RedisServer
from tests.support.stored import service_on


def test_a_guests_rematch_token_cannot_be_known_without_their_last_one(launch):
    redis, game_id = launch(RedisServer), keys.make_game_id()

    def rematch_token(token):
        """After a game that is the same each time, but for the hash of this token."""
        redis.client.flushall()
        service, guest = service_on(redis), Caller.guest(token)
        service.clock.now = lambda: 0
        seats = (Seat(name="Ada", occupant=guest.occupant), Seat.for_bot("random"))
        header = GameHeader(
            options=GameOptions(bots=("random",)), seats=seats, seed="seed", salt="salt"
        )
        assert service.games.create(Game.open(game_id, header, now=0))
        service.games.change(game_id, lambda game, now: game.leave(0, now) or 0)
        who = seating.Applicant(caller=guest, attempt=UNKEYED_ATTEMPT, client="", spend=Mock())
        return rematches.offer_or_accept(
            service.games, service.players, who, game_id, again=False
        ).caller.token

    one, other = (f"qs_{digit * 40}" for digit in "12")
    assert rematch_token(one) == rematch_token(one) != rematch_token(other)
