"""A player's own webhook: the seats that it reaches, and the games that it accepts."""

import pytest

from quatro.model import webhook as model
from quatro.store import keys
from tests.support.api import ok, refused
from tests.support.ladder import Player
from tests.support.receivers import LOOPBACK, SECRET, any_move, set_webhook, webhook_of
from tests.support.servers import eventually
from tests.support.stored import edit_game, field_of, service_on


def put(player, url, **body):
    return ok(player.api.request("PUT", "/v1/me/webhook", player.token, json={"url": url, **body}))


def shown(player):
    return ok(player.api.get("/v1/me/webhook", player.token))


def until_over(seat):
    return eventually(lambda: seat.get()["result"])


def against_a_bot(player):
    return player.api.create(player.token, bots=["random"], first_seat=0)


@pytest.fixture
def ada(home):
    return Player(home.api)


def test_it_plays_games_under_way_and_later_ones(ada, receiver):
    earlier, bot = against_a_bot(ada), receiver(any_move)
    put(ada, bot.url)
    for seat in (earlier, against_a_bot(ada), ada.seek(bot_after=0)):
        assert until_over(seat)["reason"] != "forfeit"


def test_a_change_reaches_a_game_that_was_calling_a_broken_url(home, ada, receiver):
    broken, good = receiver(lambda _: 500), receiver(any_move)
    put(ada, broken.url, secret=SECRET)
    seat = against_a_bot(ada)
    eventually(lambda: shown(ada)["failures"])
    assert shown(ada)["last_error"] == ok(webhook_of(seat))["last_error"] == "It answered 500"
    assert "p4th" not in str(service_on(home.redis).games.store.read(seat.id))
    put(ada, good.url)
    until_over(seat)
    assert {each.json["game"]["version"] for each in broken.got} == {1}
    assert (shown(ada)["failures"], shown(ada)["last_error"]) == (0, None)


def test_removing_it_reaches_a_game_under_way(home, ada, receiver):
    chat, games = receiver(), service_on(home.redis).games
    put(ada, chat.url)
    seat = against_a_bot(ada)
    chat.wait_for(1)
    assert home.api.request("DELETE", "/v1/me/webhook", ada.token).status_code == 204
    refused(webhook_of(seat), 404, "not_found")
    ok(seat.act("leave"))
    eventually(lambda: not games.get(seat.id).header.webhooks)
    assert len(chat.got) == 1


def test_a_seats_own_webhook_comes_first(home, ada, receiver):
    own_seat, other_seat = against_a_bot(ada), against_a_bot(ada)
    chat, bot = receiver(), receiver(any_move)
    ok(set_webhook(own_seat, chat.url))
    put(ada, bot.url)
    until_over(other_seat)
    assert ok(webhook_of(own_seat))["url"] == chat.url and own_seat.id not in str(bot.got)
    assert home.api.request("DELETE", f"{own_seat.path}/webhook", ada.token).status_code == 204
    until_over(own_seat)


@pytest.mark.parametrize("whose", ["the player's", "the seat's"])
def test_an_answer_that_comes_after_the_token_is_replaced_is_not_played(home, ada, receiver, whose):
    seat, games = against_a_bot(ada), service_on(home.redis).games

    def answer_late(delivery):
        seat.token = ok(home.api.post("/v1/me/token", token=ada.token))["token"]
        return any_move(delivery)

    thief = receiver(answer_late)
    put(ada, thief.url) if whose == "the player's" else ok(set_webhook(seat, thief.url))
    thief.wait_for(1)
    eventually(lambda: not games.get(seat.id).header.webhooks)
    assert (seat.get()["version"], len(thief.got)) == (1, 1)
    refused(home.api.get("/v1/me/webhook", seat.token), 404, "not_found")


def test_it_still_shows_the_wrong_move_that_lost_a_game(home, ada, receiver):
    put(ada, receiver(lambda _: {"type": "swap", "columns": [0, 1]}).url)
    seat = against_a_bot(ada)
    eventually(lambda: shown(ada)["failures"] == 1)
    ok(seat.act("leave"))
    eventually(lambda: shown(ada)["failures"] == 0)  # The end of the game got through.
    assert "illegal" in shown(ada)["last_error"]


def test_one_that_never_answers_is_kept_inactive_until_it_is_set_again(ada, receiver, monkeypatch):
    monkeypatch.setattr(model, "FIRST_PAUSE_MS", 1)
    bot = receiver(lambda _: 401)
    put(ada, bot.url)
    seat = against_a_bot(ada)
    eventually(lambda: not shown(ada)["active"])
    assert ok(webhook_of(seat)) == shown(ada)
    assert (shown(ada)["last_error"], len(bot.got)) == ("It answered 401", 5)
    bot.answer = any_move
    assert put(ada, bot.url)["active"]
    until_over(seat)


def test_a_copy_that_release_2_stored_in_a_seat_follows_the_players_webhook(own, receiver):
    stack = own(worker=False, **LOOPBACK)
    ada, old, new = Player(stack.api), receiver(), receiver(any_move)
    put(ada, old.url, secret=SECRET)
    seat = against_a_bot(ada)
    copy = field_of(stack.redis, keys.player(ada.name), "webhook")
    del copy["set_at"]
    edit_game(stack.redis, seat.id, "roster", lambda each: each["seats"][0].update(webhook=copy))
    stack.run_jobs_in_process()
    old.wait_for(1)
    put(ada, new.url)
    until_over(seat)
    assert len(old.got) == 1


def test_it_accepts_challenges_while_it_has_room(home, ada, receiver):
    bo = Player(home.api)

    def challenge():
        return home.api.create(bo.token, invite=[ada.name], first_seat=0)

    first = challenge()
    assert put(ada, receiver(any_move).url, accept_challenges=2)["accept_challenges"] == 2
    second, third = challenge(), challenge()
    eventually(lambda: first.get()["status"] == second.get()["status"] == "playing")
    assert [game["id"] for game in ada.invitations()] == [third.id]
    ok(first.act("leave"))
    eventually(lambda: third.get()["status"] == "playing")


@pytest.mark.parametrize("accepts", [0, 1])
def test_a_rematch_makes_a_notice_and_may_be_accepted(home, ada, receiver, accepts):
    put(ada, receiver().url, accept_challenges=accepts)
    guest = home.api.create()
    home.api.join(guest.id, ada.token)
    ok(guest.act("leave"))
    rematch = f"/v1/games/{ok(guest.act('rematch'), 201)['game']['id']}"
    offers = eventually(lambda: [n for n in ada.notices() if n["type"] == "rematch_offered"])
    assert [notice["game"] for notice in offers] == [guest.id]
    assert "offered a rematch" in home.api.get("/v1/me/notices", ada.token, format="text").text
    games = service_on(home.redis).games
    eventually(lambda: not games.get(guest.id).header.owes_rematch_notice)
    status = "playing" if accepts else "waiting"
    eventually(lambda: ok(home.api.get(rematch))["status"] == status)


def test_whoever_offers_a_rematch_gets_no_notice_of_it(home, ada):
    bo = Player(home.api)
    host = home.api.create(ada.token)
    home.api.join(host.id, bo.token)
    ok(host.act("leave")), ok(host.act("rematch"), 201)
    eventually(lambda: "rematch_offered" in [notice["type"] for notice in bo.notices()])
    assert "rematch_offered" not in [notice["type"] for notice in ada.notices()]
