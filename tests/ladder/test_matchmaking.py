from collections import Counter
from functools import partial

import pytest

from quatro.games.jobs import SEATING
from quatro.store import keys
from tests.support.api import Api, Seat, at_once, new_key, ok, refused
from tests.support.ladder import Player, make_moves
from tests.support.servers import Gunicorn, eventually
from tests.support.stored import do_job, edit_game


@pytest.fixture
def api(own, launch):
    stack = own()
    return Api(stack.server.url, launch(Gunicorn, stack.redis.url).url)


def test_a_crowd_is_matched_once_each_with_no_game_overfilled(api):
    for size in (2, 3, 4):
        players = [Player(api) for _ in range(12)]
        twins = [partial(player.seek, new_key(), players=size) for player in players]
        seats = at_once(*twins, *twins)
        places = [(seat.id, seat.number) for seat in seats]
        assert places[:12] == places[12:]
        assert len(set(places)) == 12
        assert set(Counter(seat.id for seat in seats[:12]).values()) == {size}
        for player, seat in zip(players, seats, strict=False):
            game = seat.get()
            assert (game["status"], game["rated"], game["custom"]) == ("playing", True, False)
            assert (game["seats"][seat.number]["player"], game["options"]["turn_seconds"]) == (
                player.name,
                60,
            )


def test_seeking_again_cancelling_and_a_rematch(api):
    ada, bo, key = Player(api), Player(api), new_key()
    seats = at_once(*(partial(ada.seek, players=size) for size in (3, 4, 3, 4)))
    assert len({(seat.id, seat.number) for seat in seats}) == 1
    refused(api.post(f"{seats[0].path}/seats"), 409, "seat_reserved")
    assert ok(api.get("/v1/games"))["items"] == []
    assert [ada.cancel().status_code, ada.cancel().status_code] == [204, 204]
    assert seats[0].get()["result"]["reason"] == "abandoned"

    first, second = ada.seek(key), bo.seek()
    assert first.id == second.id == ada.seek(key).id
    refused(ada.cancel(), 409, "already_started")
    make_moves([first, second], by=first, count=3)
    first.act("leave")
    again = [Seat(api, ok(seat.act("rematch"), 201), seat.token) for seat in (first, second)]
    assert (again[1].game["status"], again[1].game["rated"]) == ("playing", False)
    again[0].act("leave")
    eventually(lambda: bo.record()["games"])
    assert (bo.record()["wins"], ada.record()["losses"]) == (1, 1)
    assert bo.record()["rating"] > 1500 > ada.record()["rating"]


def test_an_open_wait_shows_that_a_seeker_is_there(own):
    stack = own(worker=False, seek_seconds=1, real=True)
    ada = Player(stack.api)
    with stack.api.stream(ada.seek().game["stream_url"]):
        seen = set()
        eventually(
            lambda: (
                seen.add(stack.redis.client.hget(keys.player(ada.name), "seen")) or len(seen) > 3
            )
        )


@pytest.mark.parametrize("noticed_by", ["a worker", "the next seeker"])
def test_a_seeker_who_went_away_is_dropped(own, noticed_by):
    stack = own(worker=False, seek_seconds=3600)
    gone, present, late = (Player(stack.api) for _ in range(3))
    gone.seek(players=3)
    waiting = present.seek(players=3)
    stack.redis.client.hset(keys.player(gone.name), "seen", 0)  # and both sat down long ago
    edit_game(
        stack.redis, waiting.id, "roster", lambda r: [s.update(since=0) for s in r["seats"][:2]]
    )
    if noticed_by == "a worker":
        assert do_job(stack.redis, SEATING, waiting.id, seek_seconds=3600)
        assert len(waiting.get()["seats"]) == 1
    game = late.seek(players=3).game
    assert (game["id"], game["status"]) == (waiting.id, "waiting")
    assert {seat["player"] for seat in game["seats"]} == {present.name, late.name}
    assert [event["reason"] for event in waiting.events() if event["type"] == "left"] == ["away"]


def test_bots_fill_the_empty_seats_and_are_rated(own):
    api = own().api
    ada = Player(api)
    seat = ada.seek(players=4, bot_after=0)
    seat.events(wait="change", after=1)
    assert sorted(other["bot"] for other in seat.get()["seats"][1:]) == [
        "careful",
        "expert",
        "random",
    ]
    seat.play(seat.get(wait="turn")["legal_moves"][0])
    seat.act("leave")
    eventually(lambda: ada.record()["losses"])
    first = ok(api.get("/v1/leaderboard", limit=3))
    rest = ok(api.get("/v1/leaderboard", cursor=first["next_cursor"]))
    assert [(player["bot"], player["wins"]) for player in first["items"]] == [(True, 1)] * 3
    assert ([player["name"] for player in rest["items"]], rest["next_cursor"]) == ([ada.name], None)
