"""Whoever keeps dropping out must wait, by name and by address."""

import pytest

from quatro.games.jobs import SEATING, TO_LADDER
from quatro.ladder.no_shows import seconds_to_wait
from quatro.store import keys
from tests.support.api import new_key, ok, refused
from tests.support.ladder import Player, make_moves
from tests.support.stored import do_job, play_every_seat


@pytest.fixture
def stack(own):
    stack = own(worker=False, rate_limit="on")
    stack.elsewhere = stack.client(source="127.0.0.2")
    return stack


def drop_out(stack, player, victim=None, moves=0, key=None):
    seats = [(victim or Player(stack.elsewhere)).seek(), player.seek(key)]
    make_moves(seats, by=seats[1], count=moves)
    ok(seats[1].act("leave"))
    assert do_job(stack.redis, TO_LADDER.kind, seats[0].id)
    return seats[0].id


def refusal(player, **body):
    answer = player.api.post("/v1/matchmaking", body, player.token)
    params = refused(answer, 429, "rate_limited")["params"]
    assert int(answer.headers["Retry-After"]) == params["retry_after"]
    return params["limit"], -(-params["retry_after"] // 60)  # in minutes


def let_pass(stack, seconds):
    client = stack.redis.client
    for key in client.keys(keys.ladder("no_shows*")):
        times = client.zrange(key, 0, -1)
        client.zrem(key, *times)
        client.zadd(key, {int(at) - 1000 * seconds: int(at) - 1000 * seconds for at in times})


def test_the_wait_doubles_up_to_an_hour():
    waits = [seconds_to_wait([0] * count, now=0) for count in range(10)]
    assert waits == [0, 0, 60, 120, 240, 480, 960, 1920, 3600, 3600]
    assert [seconds_to_wait([0, 5000], now) for now in (64_999, 65_000, 99_000)] == [1, 0, 0]


@pytest.mark.parametrize("moves", [0, 2])
def test_a_name_waits_longer_each_time_wherever_it_goes_and_is_let_off_after_a_day(stack, moves):
    leaver = Player(stack.api)
    drop_out(stack, leaver, moves=moves)
    for minutes in (1, 2, 4):
        drop_out(stack, leaver, moves=moves)
        moved = Player(stack.client(source="127.0.0.3"), leaver.name, leaver.token)
        assert refusal(leaver) == refusal(moved, players=3, bot_after=0) == ("no_shows", minutes)
        let_pass(stack, 60 * minutes)
    let_pass(stack, 86_400)
    drop_out(stack, leaver, moves=moves)
    assert leaver.seek().game["status"] == "waiting"


def test_fresh_names_from_one_address_wait_as_one_name_would(stack):
    drop_out(stack, Player(stack.api))
    for minutes in (1, 2, 4):
        drop_out(stack, Player(stack.api))
        assert refusal(Player(stack.api)) == ("no_shows_at_address", minutes)
        let_pass(stack, 60 * minutes)


def test_neighbours_who_have_stayed_in_a_game_do_not_wait(stack):
    leaver, regular, stood_up = (Player(stack.api) for _ in range(3))
    drop_out(stack, Player(stack.elsewhere), victim=regular, moves=3)
    for _ in range(2):
        drop_out(stack, leaver, victim=stood_up)
    assert refusal(leaver) == ("no_shows", 1)
    assert regular.seek().id == stood_up.seek().id

    drop_out(stack, regular)
    assert refusal(regular) == ("no_shows_at_address", 2)


def test_whoever_must_wait_may_play_a_bot_which_earns_no_way_round(stack):
    for _ in range(2):
        drop_out(stack, Player(stack.api))
    waiting, fresh = Player(stack.elsewhere).seek(), Player(stack.api)
    seat = fresh.seek(bot_after=60)
    assert do_job(stack.redis, SEATING, seat.id)
    assert (seat.get()["seats"][1]["bot"], waiting.get()["status"]) == ("careful", "waiting")
    play_every_seat(stack.redis, seat.id)
    assert do_job(stack.redis, TO_LADDER.kind, seat.id)
    assert fresh.record()["bot_games"] == 1
    assert refusal(fresh) == ("no_shows_at_address", 1)


def test_leaving_a_bot_or_resigning_later_costs_no_wait(stack):
    leaver = Player(stack.api)
    for _ in range(2):
        drop_out(stack, leaver, moves=3)
        seat = leaver.seek(bot_after=0)
        assert do_job(stack.redis, SEATING, seat.id)
        ok(seat.act("leave"))
        assert do_job(stack.redis, TO_LADDER.kind, seat.id)
    assert leaver.seek().game["status"] == "waiting"


def test_a_retry_of_an_earlier_seek_is_still_answered(stack):
    leaver, key = Player(stack.api), new_key()
    drop_out(stack, leaver)
    game_id = drop_out(stack, leaver, key=key)
    assert leaver.seek(key).id == game_id


def test_with_no_rate_limits_only_the_name_waits(own):
    stack = own(worker=False)
    leaver = Player(stack.api)
    for _ in range(2):
        drop_out(stack, leaver, victim=Player(stack.api))
    assert refusal(leaver) == ("no_shows", 1)
    assert Player(stack.api).seek().game["status"] == "waiting"
