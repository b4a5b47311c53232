"""Long polls, under both runtimes of `quatro.api.concurrency`."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from quatro.api.waiting import Wait
from tests.support.api import ok, refused
from tests.support.servers import eventually


@pytest.fixture(params=["threads", "gevent"])
def is_real(request):
    """Run the test once on the app in this process, and once on a real gunicorn."""
    return request.param == "gevent"


@pytest.fixture
def api(request, api, is_real):
    return request.getfixturevalue("served") if is_real else api


@pytest.fixture
def later():
    with ThreadPoolExecutor(8) as pool:
        yield pool.submit


def await_listener(redis, game_id):
    eventually(lambda: redis.client.pubsub_numsub(f"quatro:game:{game_id}")[0][1])


def test_a_move_waits_for_the_movers_next_turn(api, later):
    ada, bo, cy = api.position("R2 / Y5 / G1")
    answer = later(ada.play, "R2 0", wait="turn")
    assert bo.get(wait="turn")["turn"] == 1
    bo.play("Y5 3")
    assert not answer.done()
    cy.play("G1 6")
    assert (answer.result()["turn"], answer.result()["version"]) == (0, 6)


def test_a_wait_spans_the_start_and_ends_with_the_game(stack, api, later):
    ada = api.create(first_seat=1)
    answer = later(ada.get, wait="turn")
    await_listener(stack.redis, ada.id)
    api.join(ada.id).act("leave")
    assert answer.result()["result"] == {"winners": [0], "reason": "forfeit"}


@pytest.mark.parametrize("timeout", [0, 0.2])
def test_a_timeout_is_a_normal_answer(api, timeout):
    _, bo = api.position("R2 / Y5")
    assert bo.get(wait="turn", timeout=timeout)["turn"] == 0
    assert bo.events(wait="change", after=2, timeout=timeout) == []


def test_waiting_for_a_change(stack, api, later):
    ada, bo = api.position("R2 / Y5")
    answer = later(bo.events, wait="change", after=2)
    await_listener(stack.redis, ada.id)
    ada.play("R2 0")
    assert [event["type"] for event in answer.result()] == ["placed", "drew", "turn_started"]


@pytest.mark.slow
def test_past_the_cap_waits_get_503_moves_go_on_and_leavers_make_room(own):
    stack = own(max_waiters=20, redis_connections=4, worker=False, real=True)
    ada, bo = stack.api.position("R2 / Y5")
    idle = stack.api.create()
    held = [socket.create_connection(("127.0.0.1", stack.server.port)) for _ in range(20)]
    for index, connection in enumerate(held):
        target = f"{idle.path}/stream" if index % 2 else f"{idle.path}?wait=turn&timeout=55"
        connection.sendall(f"GET {target} HTTP/1.1\r\nHost: x\r\n\r\n".encode())

    def wait():
        return stack.api.get(idle.path, wait="turn", timeout=0.01)

    eventually(lambda: stack.api.metric("quatro_waiters") == 20)
    refused(wait(), 503, "unavailable")
    refused(stack.api.get(f"{idle.path}/stream"), 503, "unavailable")
    assert ada.play("R2 0", wait="turn", timeout=55)["turn"] == 1
    assert len(stack.redis.client.client_list()) <= 4 + 2  # the listener's, and this test's
    for connection in held:
        connection.close()
    eventually(lambda: wait().status_code == 200, seconds=10)  # before any heartbeat could tell
    eventually(lambda: not stack.redis.client.pubsub_channels("quatro:game:*"))
    assert ok(stack.api.get(bo.path))["version"] == 3


def test_sigterm_releases_waiters(own, later):
    stack = own(worker=False, real=True)
    ada, _ = stack.api.position("R2 / Y5")
    with stack.api.stream(f"{ada.path}/stream") as updates:
        answer = later(ada.play, "R2 0", wait="turn", timeout=55)
        next(update for update in updates if update and update["game"]["version"] == 3)
        assert stack.server.stop(signal.SIGTERM) == 0
        assert list(updates) == []
    assert answer.result()["version"] == 3
    assert "graceful timeout" not in stack.server.log


def test_a_waiter_survives_the_loss_of_its_subscription(own, later, is_real):
    stack = own(worker=False, real=is_real)
    ada, bo = stack.api.position("R2 / Y5")
    answer = later(bo.get, wait="turn", timeout=10)
    await_listener(stack.redis, ada.id)
    stack.redis.client.client_kill_filter(_type="pubsub")
    ada.play("R2 0")
    assert answer.result(9)["turn"] == 1  # sooner than its timeout or a heartbeat would


@pytest.mark.parametrize(
    ("messages", "wakes"), [([b"4"], False), ([b"5", b"4"], True), ([None], True), ([b""], True)]
)
@pytest.mark.parametrize("during_the_commit", [True, False])
def test_only_news_past_its_own_move_wakes_a_waiter(messages, wakes, during_the_commit):
    wait = Wait(waiters=Mock(), subject=Mock(), client="", share=Mock(), connection=None)
    if not during_the_commit:
        wait.mark_seen(4)
    for message in messages:
        wait.wake(message)
    if during_the_commit:
        wait.mark_seen(4)
    assert wait._woken.is_set() == wakes


def test_a_move_that_does_not_wait_gives_its_place_back(own):
    stack = own(worker=False)
    ada, _ = stack.api.position("G1S / Y5")
    refused(ada.send("R2 0", wait="turn"), 409, "tile_not_in_hand")
    assert ada.play("G1S 0", wait="turn")["phase"] == "swap"
    await_listener(stack.redis, ada.id)
    ada.path = "/v1/games/any-text"
    refused(ada.send("R2 0", wait="turn"), 404, "not_found")
    assert stack.redis.client.pubsub_channels("*any-text") == []
    assert "quatro_waiters 0.0" in stack.api.http.get(f"{stack.api.url}/metrics").text
