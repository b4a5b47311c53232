import pytest

from quatro.games.jobs import CLOCK
from quatro.games.seating import new_header
from quatro.jobs.catalogue import build_handlers
from quatro.model import Game, GameOptions, Seat
from quatro.rules import parse_move
from quatro.store import heartbeat, keys
from quatro.store.downtime import total_ms
from quatro.store.heartbeat import MAX_FROZEN_MS
from tests.support.games import game_after
from tests.support.positions import move
from tests.support.servers import RedisServer
from tests.support.stored import service_on, with_outages


def test_a_move_that_overtakes_its_clock_costs_the_next_player_nothing(launch):
    service = with_outages(service_on(launch(RedisServer)))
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


class TimedGame:
    """A game with a 40-second clock, whose service and time are run by hand."""

    START = 10**12

    def __init__(self, redis):
        self.service, self.now = service_on(redis), self.START
        self.service.clock.now = lambda: self.now
        self._handlers, self._web_workers = build_handlers(self.service), ["one", "two"]
        header = new_header(
            now=self.now,
            options=GameOptions(turn_seconds=40),
            seats=[Seat(name="Ada"), Seat(name="Bo")],
            client="",
        )
        self.id = keys.make_game_id()
        self.run_for(0.3)
        assert self.service.games.create(Game.open(self.id, header, self.now))

    @property
    def game(self):
        return self.service.games.get(self.id)

    def run_for(self, seconds, frozen=()):
        """Beats and looks at the clock, as the processes would."""
        until = self.now + int(1000 * seconds)
        while self.now < until:
            for name in {"", *self._web_workers}.difference(frozen):
                self.service.heartbeat._beat(name)
            if lease := self.service.schedule.lease(CLOCK.job(self.id)):
                self._handlers.run(lease)
            self.now += 300

    def stop_for(self, seconds):
        self.now += int(1000 * seconds)


@pytest.fixture
def timed(launch):
    return TimedGame(launch(RedisServer))


def test_with_no_outage_a_turn_ends_at_its_deadline(timed):
    deadline = timed.game.deadline
    timed.run_for(41)
    assert timed.game.version == 2 and 0 <= timed.game.updated_at - deadline <= 600


def test_each_restart_gives_back_its_own_time_and_no_more(timed):
    for _ in range(3):
        timed.run_for(15)
        timed.stop_for(3600)
    # Each of the first two stops has also given five seconds to reconnect, and so does the third.
    timed.run_for(8)
    assert not timed.game.result
    timed.run_for(4)
    assert timed.game.result.reason == "forfeit"


def test_one_frozen_web_worker_stops_the_clocks_but_not_for_ever(timed):
    timed.run_for(30)
    timed.run_for(18, frozen=["two"])
    timed.run_for(13)
    assert not timed.game.result and 500 < timed.game.deadline - timed.now < 3000
    timed.run_for(MAX_FROZEN_MS / 1000 + 9, frozen=["two"])
    assert timed.game.result.reason == "forfeit"


def test_a_freeze_just_before_the_deadline_is_waited_out(timed):
    timed.run_for(39.5)
    timed.run_for(10, frozen=["two"])
    assert not timed.game.result


def test_old_outages_are_folded_together_with_their_length_kept(timed, monkeypatch):
    monkeypatch.setattr(heartbeat, "MAX_OUTAGES", 2)
    for _ in range(5):
        timed.stop_for(100)
        timed.run_for(6)
    periods = timed.service.downtime.read_outages(since=0).periods
    assert len(periods) == 2 and 525_000 <= total_ms(periods, 0, timed.now) <= 530_000
