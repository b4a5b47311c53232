"""What a webhook is told, and what its answers do."""

import gzip
from email.utils import formatdate

import pytest
import standardwebhooks

from quatro.model import webhook as model
from quatro.model.webhook import END_OF_GAME, Webhook
from quatro.store import keys
from tests.support import contract
from tests.support.api import Seat, ok, refused
from tests.support.positions import move
from tests.support.receivers import SECRET, any_move, set_webhook, webhook_of
from tests.support.servers import eventually
from tests.support.stored import service_on

HEALTHY = {"active": True, "accept_challenges": 0, "failures": 0, "last_error": None}


def until_over(seat):
    return eventually(lambda: seat.get()["result"])


def last_error(seat):
    return eventually(lambda: ok(webhook_of(seat))["last_error"])


def is_dropped(seat):
    return webhook_of(seat).status_code == 404


def is_given_up(seat):
    return not ok(webhook_of(seat))["active"]


def test_an_endpoint_plays_a_game_and_is_told_every_event_once(home, receiver):
    bot, seat = receiver(any_move), home.api.create(bots=["random"], rounds=2)
    shown = ok(set_webhook(seat, bot.url, secret=SECRET))
    assert shown == {"url": bot.url, **HEALTHY}
    until_over(seat)
    eventually(lambda: is_dropped(seat))
    *turns, end = told = [standardwebhooks.Webhook(SECRET).verify(*each) for each in bot.got]
    for delivery in told:
        contract.check_shape("Delivery", delivery)
    assert {(t["type"], t["game"]["turn"], t["seconds"]) for t in turns} == {("your_turn", 0, 10)}
    assert (end["type"], end["game"]["result"]) == ("game_finished", seat.game["result"])
    assert [event for each in told for event in each["events"]] == seat.events()
    assert len({each.headers["webhook-id"] for each in bot.got}) == len(told)
    assert len({each["seed"] for each in told}) == 1
    assert home.api.metric("quatro_webhook_deliveries_total") == len(told)


def test_a_turn_is_told_once_and_again_only_after_its_own_move(home, receiver):
    ada, bo = home.api.position("G1S R2 / B2S Y5")
    chat, bot = receiver(), receiver(lambda _: move("B2S 6") if len(bot.got) == 1 else 200)
    ok(set_webhook(ada, chat.url)), ok(set_webhook(bo, bot.url))
    chat.wait_for(1)
    ada.play("G1S 0")
    ada.play({"type": "swap", "columns": [0, 1]})
    assert [each["game"]["phase"] for each in bot.wait_for(2)] == ["place", "swap"]
    ok(ada.act("leave"))
    assert [each["type"] for each in chat.wait_for(2)] == ["your_turn", "game_finished"]
    assert bot.wait_for(3)[2]["type"] == "game_finished"
    assert "webhook-signature" not in chat.got[0].headers


def test_a_failure_is_tried_again_with_the_same_id(home, receiver):
    seat, _ = home.api.position("R2 / Y5")
    bot = receiver(lambda _: 500 if len(bot.got) < 3 else move("R2 0"))
    ok(set_webhook(seat, bot.url))
    assert last_error(seat) == "It answered 500"
    eventually(lambda: seat.get()["turn"] == 1)
    assert len({each.headers["webhook-id"] for each in bot.got}) == 1
    assert ok(webhook_of(seat)) == {"url": bot.url, **HEALTHY}
    assert home.api.metric("quatro_webhook_failures_total") == 2


def test_the_pauses_double_until_a_day_has_passed():
    webhook, now, pauses = Webhook(id="1", url="u"), 10**12, []
    while (webhook := webhook.after_failure("no").with_retry_scheduled("1.0", now)).retry_at:
        pauses.append((webhook.retry_at - now) // 1000)
        now = webhook.retry_at
    assert (pauses[:4], max(pauses), sum(pauses) // 3600) == ([1, 2, 4, 8], 3600, 24)
    assert webhook.told == "1.0"
    assert webhook.with_retry_scheduled("1.2", now).retry_at == now + 1000
    assert (
        webhook.with_retry_scheduled(END_OF_GAME, now).with_retry_scheduled(
            END_OF_GAME, now + 86_400_000
        )
        is None
    )


@pytest.mark.parametrize(
    ("header", "turn_seconds", "wait_seconds"),
    [
        ("30", None, 30),
        ("30", 600, 30),
        ("3000", 600, 598),
        ("a date", None, 100),
        ("9" * 5000, None, 1),
        ("9" * 50, None, 86_400),
    ],
    ids=lambda value: str(value)[:8],
)
def test_retry_after_is_respected_within_the_turn(
    home, receiver, header, turn_seconds, wait_seconds
):
    games = service_on(home.redis).games
    began = games.clock.now()
    if header == "a date":
        header = formatdate(began / 1000 + 101, usegmt=True)
    seat, _ = home.api.position("R2 / Y5", turn_seconds=turn_seconds)
    busy = receiver(lambda _: [f"HTTP/1.1 429 No\r\nRetry-After: {header}\r\n\r\n".encode()])
    ok(set_webhook(seat, busy.url))
    assert last_error(seat) == "It answered 429"
    retry_at = games.get(seat.id).webhook_of(0).retry_at - 1000 * wait_seconds
    assert began - 200 <= retry_at <= games.clock.now() + 4000


def test_a_stranger_is_left_alone_after_five_tries_and_the_reason_is_kept(
    home, receiver, monkeypatch
):
    monkeypatch.setattr(model, "FIRST_PAUSE_MS", 1)
    (ada, bo), stranger = home.api.position("R2 / Y5"), receiver(lambda _: 401)
    ok(set_webhook(ada, stranger.url, secret=SECRET))
    eventually(lambda: is_given_up(ada))
    assert "no longer sent" in home.api.get(f"{ada.path}/webhook", ada.token, format="text").text
    assert SECRET[6:-1] not in str(service_on(home.redis).games.store.read(ada.id))
    stranger.answer = lambda _: 204
    assert ok(set_webhook(ada, stranger.url))["active"]
    assert len(stranger.wait_for(6)) == 6

    ok(set_webhook(bo, receiver(lambda _: 308).url))
    ok(ada.act("leave"))
    eventually(lambda: is_given_up(bo))
    assert ok(webhook_of(bo))["failures"] == 5 and "308" in ok(webhook_of(bo))["last_error"]


def raw_answer(body, *headers):
    return [b"\r\n".join([b"HTTP/1.1 200 OK", *headers, b"", body])]


NESTED = b"[" * 1000 + b"]" * 1000


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (move("Y5 0"), "Its move was illegal: "),
        ({"type": "place", "tile": "R2", "column": 9}, "Its answer was no move: "),
        ({"move": move("R2 0")}, "Its answer was no move: Give one entry"),
        ({"padding": "x" * 20_000, **move("R2 0")}, "Its answer was over 16384 bytes"),
        (raw_answer(gzip.compress(b"{}"), b"Content-Encoding: gzip"), "Its answer was compressed"),
        (raw_answer(b'{"type":"place","tile":%s}' % NESTED), "Its answer was no move"),
        (raw_answer(b'{"type":%s,"columns":%s}' % (NESTED, NESTED)), "Its answer was no move"),
    ],
)
def test_a_wrong_answer_is_shown_and_not_asked_for_again(home, receiver, answer, said):
    (seat, _), bot = home.api.position("R2 / Y5"), receiver(lambda _: answer)
    ok(set_webhook(seat, bot.url))
    assert last_error(seat).startswith(said)
    assert said in home.api.get(f"{seat.path}/webhook", seat.token, format="text").text
    assert not home.redis.client.zscan(keys.jobs(seat.id[:2], "general"), match="*/webhook*")[1]
    assert (seat.get()["version"], len(bot.got), ok(webhook_of(seat))["failures"]) == (2, 1, 1)
    assert (bot.got[0].headers["Accept"], bot.got[0].headers["Accept-Encoding"]) == (
        "*/*",
        "identity",
    )


def test_a_move_is_not_played_once_the_game_has_moved_on(home, receiver):
    ada, bo = home.api.position("R2 R4 / Y5")

    def late(delivery):
        if len(bot.got) > 1:
            return 204
        ada.play("R2 0"), bo.play("Y5 6")
        return move("R4 3")

    bot = receiver(late)
    ok(set_webhook(ada, bot.url))
    assert [each["game"]["version"] for each in bot.wait_for(2)] == [2, 4]
    assert (ada.get()["version"], ok(webhook_of(ada))["last_error"]) == (4, None)


def test_a_410_or_a_delete_ends_it(home, receiver):
    ada, bo = home.api.position("R2 / Y5")
    gone, chat = receiver(lambda _: 410), receiver()
    ok(set_webhook(ada, gone.url)), ok(set_webhook(bo, chat.url))
    eventually(lambda: is_given_up(ada))
    assert home.api.request("DELETE", f"{bo.path}/webhook", bo.token).status_code == 204
    ada.play("R2 0"), ok(ada.act("leave"))
    refused(set_webhook(bo, chat.url), 409, "game_over")
    for seat in (ada, bo):
        assert is_dropped(Seat(home.api, ok(seat.act("rematch"), 201)))
    assert (len(gone.got), chat.got) == (1, [])


def test_it_is_seen_by_no_one_else_and_is_erased_and_yet_a_rematch_keeps_it(home, receiver, caplog):
    caplog.set_level("DEBUG", "quatro")
    ada, bo = home.api.position("R2 / Y5")
    chat, other = receiver(), receiver()
    ok(set_webhook(ada, chat.url, secret=SECRET))
    refused(webhook_of(bo), 404, "not_found")
    ok(set_webhook(bo, other.url.replace("p4th", "other")))
    chat.wait_for(1)
    ok(bo.act("leave"))
    eventually(lambda: is_dropped(ada) and is_dropped(bo))
    stored, _ = service_on(home.redis).games.store.read(ada.id)
    logged = [vars(record) for record in caplog.records if record.name.startswith("quatro")]
    for text in map(str, (stored, bo.get(), bo.events(), ada.replay(), other.got, logged)):
        assert "p4th" not in text and SECRET[6:-1] not in text
    for _ in range(2):
        ada, bo = (Seat(home.api, ok(seat.act("rematch"), 201)) for seat in (ada, bo))
        assert ok(webhook_of(ada))["url"] == chat.url
        ok(bo.act("leave"))
        eventually(lambda seat=ada: is_dropped(seat))
    assert standardwebhooks.Webhook(SECRET).verify(*chat.got[-1])["game"]["id"] == ada.id


def test_setting_and_unanswered_tries_share_one_limit(own, receiver):
    stack = own(rate_limit="on", rate_limit_factor=2 / 600, webhook_networks="127.0.0.0/8")
    seat, stranger = stack.api.create(bots=["random"], first_seat=0), receiver(lambda _: 404)
    ok(set_webhook(seat, stranger.url))
    eventually(lambda: is_given_up(seat))
    assert len(stranger.got) == 2
    assert (
        refused(set_webhook(seat, stranger.url), 429, "rate_limited")["params"]["limit"]
        == "webhook"
    )


def test_a_game_with_no_webhook_has_no_job_for_one(own):
    stack = own(worker=False)
    ada, _ = stack.api.position("R2 / Y5")
    ada.play("R2 0")
    assert stack.redis.client.zrange(keys.jobs(ada.id[:2], "general"), 0, -1) == []
    assert b"webhook" not in stack.redis.client.hget(keys.game(ada.id), "roster")


@pytest.mark.parametrize(
    "secret",
    [
        "whsec_hunter22",
        "whsec_" + "hunter22" * 3 + "hunter2",
        "hunter22",
        "whsec_",
        "whsec_hunter22!",
        "whsec_hunte",
    ],
)
def test_a_wrong_secret_is_refused_and_not_quoted(api, secret):
    answer = set_webhook(api.create(), "https://127.0.0.1/", secret=secret)
    assert "base64" in refused(answer, 422, "invalid_request")["errors"]["secret"][0]
    assert "hunte" not in answer.text


def test_a_private_url_is_refused_with_the_name_of_the_setting(api):
    answer = set_webhook(api.create(), "https://127.0.0.1/")
    assert "QUATRO_WEBHOOK_NETWORKS" in refused(answer, 422, "invalid_request")["errors"]["url"][0]
