"""Waits, the throttle and body reading behave as they should under gevent, which is what ships.

The app in a test's own process runs on threads, and has none of these behaviours. See
`quatro.api.concurrency`.
"""

import json
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from http.client import HTTPResponse

import pytest

from quatro.api.throttle import MAX_COSTLY_REQUESTS
from tests.support.api import Api, ok
from tests.support.servers import eventually
from tests.support.stacks import Stack

REDIS_CONNECTIONS = 4


@pytest.fixture(scope="module")
def small_stack():
    """One gunicorn with few Redis connections, and heartbeats too rare to end a wait."""
    with Stack(redis_connections=REDIS_CONNECTIONS, rate_limit="on") as stack:
        yield stack
        assert '"level":"error"' not in stack.server.log


@pytest.fixture
def api(small_stack):
    client = Api(small_stack.url)
    yield client
    client.http.close()


@pytest.fixture
def send(small_stack, api):
    """Return a function that sends bytes on a new connection, and returns that connection."""

    def connect_and_send(data, source="127.0.0.1"):
        address = ("127.0.0.1", small_stack.server.port)
        connection = cleanup.enter_context(socket.create_connection(address, 20, (source, 0)))
        connection.sendall(data)
        return connection

    with ExitStack() as cleanup:
        yield connect_and_send
    await_waiters(api, 0)


def get_request(path, token=None):
    authorization = f"Authorization: Bearer {token}\r\n" if token else ""
    return f"GET {path} HTTP/1.1\r\nHost: x\r\n{authorization}\r\n".encode()


def read_response(connection):
    """Return the status and the JSON body of the next response."""
    response = HTTPResponse(connection)
    response.begin()
    return response.status, json.loads(response.read())


def await_waiters(api, count):
    eventually(lambda: api.metric("quatro_waiters") == count, seconds=10)


@pytest.mark.parametrize("route", ["?wait=turn&timeout=55", "/stream"])
@pytest.mark.parametrize("resets", [False, True], ids=["closed", "reset"])
def test_a_wait_ends_when_its_client_hangs_up(api, send, route, resets):
    connection = send(get_request(api.create().path + route))
    await_waiters(api, 1)
    if resets:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, b"\1\0\0\0\0\0\0\0")
        connection.close()
    else:
        connection.shutdown(socket.SHUT_WR)
    await_waiters(api, 0)


def test_a_pipelined_request_is_not_taken_for_a_hangup(api, send):
    ada, bo = api.position("R2 / Y5")
    connection = send(get_request(f"{bo.path}?wait=turn", bo.token))
    await_waiters(api, 1)
    connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n")
    await_waiters(api, 1)
    ada.play("R2 0")
    with connection.makefile("rb") as responses:
        _, waited, probed = responses.read().split(b"HTTP/1.1 200 OK")
    assert json.loads(waited.partition(b"\r\n\r\n")[2])["turn"] == 1
    assert json.loads(probed.partition(b"\r\n\r\n")[2]) == {"status": "ok"}


def test_many_waiters_that_wake_at_once_share_a_few_connections(small_stack, api, send):
    ada, _ = api.position("R2 / Y5")
    request = get_request(f"{ada.path}/events?after=2&wait=change")
    connections = [send(request, f"127.0.0.{2 + number % 3}") for number in range(30)]
    await_waiters(api, len(connections))
    ada.play("R2 0")
    responses = [read_response(connection) for connection in connections]
    assert {(status, update["game"]["version"]) for status, update in responses} == {(200, 3)}
    # The two further connections are the listener's and this test's.
    assert len(small_stack.redis.client.client_list()) <= REDIS_CONNECTIONS + 2


def test_only_the_address_with_too_many_costly_requests_is_refused(small_stack, api, send):
    lobby = get_request("/v1/games")
    small_stack.redis.signal_all(signal.SIGSTOP)  # The first request stalls, so the rest queue.
    try:
        flood = [send(lobby, "127.0.0.5") for _ in range(MAX_COSTLY_REQUESTS + 20)]
        eventually(lambda: '"rate_limited"' in small_stack.server.log)
        other = send(lobby, "127.0.0.6")
    finally:
        small_stack.redis.signal_all(signal.SIGCONT)
    assert read_response(other)[0] == 200
    refusals = [body for status, body in map(read_response, flood) if status == 429]
    assert 0 < len(refusals) <= 20
    assert {refusal["params"]["limit"] for refusal in refusals} == {"costly"}
    ok(Api(small_stack.url, source="127.0.0.5").get("/v1/games"))


def test_a_body_may_arrive_in_parts_while_others_are_served(api, send):
    connection = send(b"POST /v1/games HTTP/1.1\r\nHost: x\r\nContent-Length: 8\r\n\r\nname")
    ok(api.get("/healthz"))
    connection.sendall(b"=Ada")
    status, seating = read_response(connection)
    assert (status, seating["game"]["seats"][0]["name"]) == (201, "Ada")


def test_a_body_that_is_cut_short_is_refused(send):
    connection = send(b"POST /v1/games HTTP/1.1\r\nHost: x\r\nContent-Length: 8\r\n\r\nname=A")
    connection.shutdown(socket.SHUT_WR)
    status, problem = read_response(connection)
    assert (status, problem["code"]) == (400, "malformed_body")


TIME_LIMITS = """
from gevent import monkey; monkey.patch_all()
import time
from quatro.api.concurrency import TimeLimitReached, runtime
with runtime.time_limit(0.01):
    pass
time.sleep(0.05)  # The limit has ended with its block, as it must before a long poll.
try:
    with runtime.time_limit(0.01):
        time.sleep(20)
except TimeLimitReached:
    print("interrupted")
"""


def test_a_time_limit_interrupts_only_its_own_block():
    assert subprocess.check_output([sys.executable, "-c", TIME_LIMITS]) == b"interrupted\n"
