"""Giving a seat to a bot, and the level `casual`."""

from quatro.bots.levels import LEVELS, RATED_LEVELS
from quatro.players.credentials import digest
from quatro.store.standing import LadderStanding
from tests.support.api import Seat, new_key, ok, play_out, refused
from tests.support.ladder import Player


def add_bot(seat, level="casual", key=None):
    return seat.api.post(f"{seat.path}/bots", {"level": level}, seat.token, key=key)


def test_a_bot_takes_the_highest_free_seat_once_and_plays(api):
    host, key = api.create(players=4, bots=["random"]), new_key()
    assert ok(add_bot(host, "Careful", key)) == ok(add_bot(host, "careful", key))
    game = ok(add_bot(host))
    assert [seat["bot"] for seat in game["seats"]] == [None, "casual", "careful", "random"]
    assert game["options"]["bots"] == ["casual", "careful", "random"]
    assert host.get(version=1)["options"]["bots"] == ["random"]
    assert play_out([host])["result"]["reason"] in ("line", "draw")
    assert ok(host.act("rematch"), 201)["game"]["status"] == "playing"


def test_it_is_refused_as_a_join_would_be(api):
    ada, bo = api.start()
    refused(add_bot(ada), 409, "game_full")
    bo.act("leave")
    rematch = Seat(api, ok(ada.act("rematch"), 201))
    assert refused(add_bot(rematch), 409, "seat_reserved")["params"]["game"] == ada.id
    player = Player(api)
    refused(add_bot(player.seek(players=4)), 409, "seat_reserved")
    player.cancel()
    stranger = api.post(f"{api.create().path}/bots", {"level": "casual"}, player.token)
    refused(stranger, 401, "unauthorized")


def test_no_one_may_register_a_bots_level_but_an_earlier_account_keeps_working(own):
    stack = own(worker=False)
    api = stack.api
    for level in LEVELS:
        refused(api.post("/v1/players", {"name": level.title()}), 409, "name_taken")
    refused(api.get("/v1/players/casual"), 404, "not_found")
    assert {p["name"] for p in ok(api.get("/v1/leaderboard"))["items"]} == set(RATED_LEVELS)

    token, store = f"qp_casual_{'0' * 40}", stack.apps[0].extensions["quatro"].players.store
    assert store.register(LadderStanding(name="casual"), digest(token), receipt=None)
    casual = Player(api, "casual", ok(api.post("/v1/me/token", token=token))["token"])
    assert casual.record()["bot"] is False and casual.seek().game["rated"]
