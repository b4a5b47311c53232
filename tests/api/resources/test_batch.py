"""Many games in one request."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from quatro.api.resources import batch_responses
from quatro.games import mirror, reservations
from quatro.games.batch import OpenBatch
from quatro.games.jobs import BOT_MOVE
from quatro.store import keys
from tests.support.api import at_once, ok, play_out, refused
from tests.support.batches import batch, codes_of, entry, send_batch
from tests.support.ladder import Player
from tests.support.positions import move
from tests.support.servers import eventually
from tests.support.stored import do_job, edit_game


def test_moves_are_made_and_each_seat_sees_what_the_single_route_shows(api):
    (ada, bo), (cyd, _) = api.position("R2 / Y5"), api.position("G1 / B3")
    watched = {"id": ada.id}
    items = batch(api, entry(ada, 2, "R2 0"), entry(bo, 2), entry(cyd, 2), watched, events=True)
    assert [item["index"] for item in items] == [0, 1, 3]
    assert [item["game"] for item in items] == [ada.get(), bo.get(), ok(api.get(ada.path))]
    assert [item["events"] for item in items[:2]] == [ada.events(after=2), bo.events(after=2)]
    assert items[2]["events"] == ok(api.get(f"{ada.path}/events"))["events"]
    assert batch(api, entry(bo, 2))[0]["events"] is None


def test_a_repeat_moves_no_second_time_and_gets_the_game_to_go_on_from(api):
    ada, _ = api.position("R2 R4 / Y5")
    first, again = (batch(api, entry(ada, 2, "R2 0"))[0] for _ in range(2))
    assert (first["problem"], again["problem"]["code"]) == (None, "stale_version")
    assert first["game"] == again["game"] == ada.get()


def test_one_game_may_have_several_moves_in_order(api):
    ada, bo = api.position("R2 / Y5")
    items = batch(api, entry(ada, 2, "R2 0"), entry(ada, 2, "R2 1"), entry(bo, 3, "Y5 6"))
    assert codes_of(items) == [None, "stale_version", None]
    assert [item["game"]["version"] for item in items] == [4, 4, 4]


def test_of_batches_that_race_only_one_makes_each_move(api):
    entries = [entry(api.position("R2 / Y5")[0], 2, "R2 0") for _ in range(10)]
    answers = at_once(*[lambda: codes_of(batch(api, *entries))] * 4)
    assert [codes.count(None) for codes in zip(*answers, strict=True)] == [1] * 10


def test_one_entrys_fault_does_not_affect_the_others_and_shows_only_what_its_token_may_see(own):
    stack = own(worker=False)
    api = stack.api
    (ada, bo), (stranger, _), (damaged, _) = (api.position("R2 / Y5") for _ in range(3))
    edit_game(stack.redis, damaged.id, "play", lambda play: play.pop())
    faults = [
        (entry(bo, 2, "Y5 0"), "not_your_turn", 1),
        (entry(ada, 2, "Y5 0"), "tile_not_in_hand", 0),
        ({**entry(ada, 2), "move": {"type": "place", "tile": "R2"}}, "invalid_request", 0),
        ({**entry(ada, 2), "move": {**move("R2 0"), "column": True}}, "invalid_request", 0),
        (entry(ada, 99), "invalid_request", 0),
        ({"id": ada.id, "version": 2, "move": move("R2 0")}, "unauthorized", None),
        ({"id": ada.id, "token": stranger.token}, "unauthorized", "nothing"),
        ({"id": ada.id, "token": "qp_ada_" + "0" * 40}, "unauthorized", "nothing"),
        ({"id": ada.id, "token": "hunter2"}, "unauthorized", "nothing"),
        ({"id": keys.make_game_id()}, "not_found", "nothing"),
        ({"id": ada.token, "token": ada.token}, "not_found", "nothing"),
        ({"id": ada.id, "version": ada.token, ada.token: 1}, "invalid_request", "nothing"),
        ({**entry(ada, 2), "move": {"type": "exchange", "tile": bo.token}}, "invalid_request", 0),
        (ada.token, "invalid_request", "nothing"),
        (None, "invalid_request", "nothing"),
        (entry(damaged), "internal_error", "nothing"),
    ]
    answer = send_batch(api, *(fault for fault, *_ in faults), entry(ada, 2, "R2 0"))
    *refusals, made = ok(answer)["items"]
    assert [
        (item["problem"]["code"], item["game"]["you"] if item["game"] else "nothing")
        for item in refusals
    ] == [(code, you) for _, code, you in faults]
    assert (made["problem"], made["game"]["version"]) == (None, 3)
    assert not any(seat.token[3:15] in answer.text for seat in (ada, bo, stranger))


def test_an_entry_without_a_token_uses_the_requests(api):
    player = Player(api)
    own, guest = api.create(player.token), api.create()
    items = batch(api, {"id": own.id}, {"id": guest.id}, entry(guest), token=player.token)
    assert [item["game"]["you"] for item in items] == [0, None, 0]


@pytest.mark.parametrize("games", [[], [{"id": "x"}] * 201, {"id": "x"}])
def test_a_batch_has_one_to_200_entries(api, games):
    assert (
        "games"
        in refused(api.post("/v1/batch", {"games": games}), 422, "invalid_request")["errors"]
    )


def test_waiting_for_a_turn_passes_over_other_changes(api):
    (ada, bo, cyd), (idle, _) = api.position("R2 / Y5 / G1"), api.position("R2 / Y5")
    with ThreadPoolExecutor() as pool:
        entries = entry(idle, 2), entry(cyd, 3)
        turn, change = (pool.submit(batch, api, *entries, wait=w) for w in ("turn", "change"))
        ada.play("R2 0")
        assert [(item["index"], item["game"]["version"]) for item in change.result()] == [(1, 4)]
        bo.play("Y5 6")
        assert [(item["index"], item["game"]["turn"]) for item in turn.result()] == [(1, 2)]
    assert batch(api, entry(idle, 2), wait="change", timeout=0.1) == []


@pytest.mark.parametrize("level", ["random", "casual"])
def test_moves_wait_for_the_bots_answers(api, level):
    seats = [api.create(bots=[level], setup={"hands": [["R2"], ["Y5"]]}) for _ in range(5)]
    items = batch(api, *(entry(seat, 1, "R2 0") for seat in seats), wait="turn")
    assert {(item["game"]["version"], item["game"]["turn"]) for item in items} == {(3, 0)}


def test_the_request_replies_for_a_bot_that_does_not_think_just_as_a_worker_would(own):
    stack = own(worker=False)
    options = {"bots": ["random"] * 2, "seed": "a", "setup": {"hands": [["R2"], ["G1S"], ["Y5"]]}}
    waited, left = (stack.api.create(**options) for _ in range(2))
    (item,) = batch(stack.api, entry(waited, 1, "R2 0"), wait="turn")
    assert batch(stack.api, entry(left, 1, "R2 0"))[0]["game"]["version"] == 2
    while do_job(stack.redis, BOT_MOVE, left.id):
        continue
    assert (item["game"]["board"], item["game"]["version"]) == (left.get()["board"], 5)
    assert not do_job(stack.redis, BOT_MOVE, waited.id)


def test_a_worker_replies_for_a_request_that_dies_before_it_can(own, monkeypatch):
    stack = own(worker=False)
    monkeypatch.setattr(OpenBatch, "_reply_for_instant_bots", lambda *_: None)
    seat = stack.api.create(bots=["random"], setup={"hands": [["R2"], ["Y5"]]})
    assert batch(stack.api, entry(seat, 1, "R2 0"), wait="turn", timeout=0.01) == []
    assert do_job(stack.redis, BOT_MOVE, seat.id) and seat.get()["version"] == 3


def test_what_one_server_has_acknowledged_is_news_on_every_other_at_once(api):
    seats = api.start(rounds=2)
    seen = {"version": 2}

    def check():
        for _ in api.urls:
            (item,) = batch(api, entry(seats[0], seen["version"]))
        seen["version"] = item["game"]["version"]
        assert item["game"] == seats[0].get()

    play_out(seats, after_each=check)
    ok(seats[0].act("rematch"), 201)
    check()


def test_a_replaced_token_ends_its_entrys_wait_and_sees_nothing_more(api):
    player = Player(api)
    seat = api.create(player.token)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(batch, api, entry(seat, 1), wait="change")
        ok(api.post("/v1/me/token", token=player.token))
        (item,) = waiting.result()
    assert (item["problem"]["code"], item["game"]) == ("unauthorized", None)


def test_games_that_have_not_changed_are_not_read(own):
    stack = own(worker=False)
    games = [stack.api.position("R2 / Y5") for _ in range(50)]
    idle = [entry(ada, 2) for ada, _ in games[1:]]

    def reads(*entries):
        stack.redis.client.config_resetstat()
        batch(stack.api, *entries)
        return stack.redis.client.info("commandstats").get("cmdstat_hmget", {"calls": 0})["calls"]

    eventually(lambda: reads(entry(games[0][0], 2), *idle) == 0)
    assert reads(entry(games[0][0], 2, "R2 0"), *idle) == 1  # which is the commit's own


def test_a_change_is_seen_after_the_subscription_is_lost_and_unused_copies_go(own, monkeypatch):
    monkeypatch.setattr(mirror, "MAX_UNUSED_SECONDS", 1)
    stack = own(worker=False)
    ada, bo = stack.api.position("R2 / Y5")
    channel = keys.game_channel(ada.id).encode()
    eventually(
        lambda: (
            not batch(stack.api, entry(bo, 2)) and channel in stack.redis.client.pubsub_channels()
        )
    )
    batch(stack.api, entry(bo, 2))
    stack.redis.client.client_kill_filter(_type="pubsub")
    ada.play("R2 0")
    assert batch(stack.api, entry(bo, 2))[0]["game"]["version"] == 3
    eventually(lambda: not stack.apps[0].extensions["quatro"].mirror._copies)


def test_looking_from_a_seat_keeps_a_public_game_attended(own):
    stack = own(worker=False)
    seat = stack.api.create(public=True)
    batch(stack.api, entry(seat, 1))
    assert int(stack.redis.client.hget(keys.game(seat.id), "seen:0")) > 1000 * (time.time() - 60)


def test_events_past_the_limit_are_left_for_the_next_request(api, monkeypatch):
    monkeypatch.setattr(batch_responses, "MAX_EVENT_VERSIONS", 60)
    seats = api.start(rounds=9)
    play_out(seats)
    first, second = batch(api, *map(entry, seats), events=True)
    assert (first["events"], second["events"]) == (seats[0].events(), None)
    assert second["problem"]["code"] == "too_large"


def test_entries_count_against_a_limit_that_costs_no_move(own):
    api = own(worker=False, rate_limit="on", rate_limit_factor=1 / 600).api
    ada, bo = api.position("R2 / Y5")
    answer = eventually(lambda: (a := send_batch(api, *[entry(bo, 2)] * 200)).is_error and a)
    assert refused(answer, 429, "rate_limited")["params"]["limit"] == "batch"
    items = batch(api, entry(ada, 2, "R2 0"), *[entry(bo, 2)] * 199)
    assert codes_of(items)[0] is None and ada.get()["version"] == 3


def test_a_batch_is_no_cheap_way_to_guess_tokens(own):
    api = own(worker=False, rate_limit="on").api
    ada, _ = api.position("R2 / Y5")
    guesses = [{"id": ada.id, "token": f"qs_{number:040x}"} for number in range(200)]
    answers = [send_batch(api, *guesses) for _ in range(12)]
    assert [answer.status_code for answer in answers[:6]] == [200] * 6
    assert "unknown_entries" in "".join(answer.text for answer in answers[6:])
    assert codes_of(batch(api, entry(ada, 2, "R2 0"))) == [None]


def test_a_large_batch_counts_as_several_waits(own):
    api = own(worker=False, max_waiters=10).api
    ada, _ = api.position("R2 / Y5")
    assert batch(api, *[entry(ada, 2)] * 199, wait="change", timeout=0.01) == []
    refused(send_batch(api, *[entry(ada, 2)] * 200, wait="change"), 503, "unavailable")


def test_a_move_that_must_wait_for_room_stops_its_clock(own, monkeypatch):
    monkeypatch.setattr(reservations, "FIRST_ROUND_VERSIONS", 2)
    stack = own("--maxmemory", "100mb", worker=False)
    ada, _ = stack.api.position("R2 / Y5", turn_seconds=60)
    monkeypatch.setattr(
        "quatro.store.quota.allowance_bytes",
        lambda _, purpose: -1 if purpose == "running" else float("inf"),
    )
    assert codes_of(batch(stack.api, entry(ada, 2, "R2 0"))) == ["unavailable"]
    assert b"waits_for_room_since" in stack.redis.client.hget(keys.game(ada.id), "more")


def test_it_can_be_read_as_text(api):
    ada, bo = api.position("R2 / Y5")
    text = send_batch(api, entry(ada, 2, "R2 0"), entry(ada, 2, "R2 0"), format="text").text
    assert (
        text.startswith(f"Entry 0\nGame {ada.id}")
        and "Entry 1\n" in text
        and "stale_version" in text
    )
    assert send_batch(api, entry(bo, 3), format="text").text == "Nothing new has happened.\n"
