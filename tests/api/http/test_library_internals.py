"""What the web worker assumes of gunicorn, gevent and logging holds under a real gunicorn.

"Private behaviour of libraries" in docs/internals/architecture.md lists each assumption.
"""

import json
import socket
from http.client import HTTPConnection

import pytest

from tests.support.api import Api, at_once, ok
from tests.support.servers import Gunicorn, Launcher, eventually

APP_WITH_A_BUSY_ROUTE = """
import time, gevent
from quatro.api import create_app
from quatro.api.context import pace_costly_work

app = create_app()

@app.get("/busy")
def busy():
    timer = gevent.spawn_later(0.001, lambda: None)
    for _ in range(20):
        until = time.monotonic() + 0.001
        while time.monotonic() < until:
            pass
        pace_costly_work()
    return {"others_ran": timer.dead}
"""


@pytest.fixture(scope="module")
def server(stack, tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    (folder / "busy.py").write_text(APP_WITH_A_BUSY_ROUTE)
    arguments = ["--pythonpath", folder, "--limit-request-line", 300, "busy:app"]
    with Launcher() as launch:
        yield launch(Gunicorn, stack.redis.url, app=arguments, max_waiters=1)


@pytest.fixture
def connection(server):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=20)
    yield connection
    connection.close()


def ask(connection, method, path, **headers):
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    response.body = response.read()
    return response


def test_each_of_many_requests_at_once_is_logged_as_one_whole_line(server):
    api = Api(server.url)
    responses = at_once(*[lambda: api.get("/v1/rules")] * 20)
    assert {response.status_code for response in responses} == {200}
    logged = [json.loads(line).get("request_id") for line in server.log.splitlines()]
    assert [logged.count(response.headers["X-Request-Id"]) for response in responses] == [1] * 20


def test_gunicorns_cached_settings_are_those_that_were_given(connection):
    assert ask(connection, "GET", f"/v1/rules?_={'x' * 200}").status == 200
    assert ask(connection, "GET", f"/v1/rules?_={'x' * 400}").status == 413


def test_an_answer_with_no_body_is_not_held_back_for_one(connection):
    etag = ask(connection, "GET", "/css/icon.svg").headers["ETag"]
    assert ask(connection, "HEAD", "/v1/rules").status == 200
    assert ask(connection, "GET", "/css/icon.svg", **{"If-None-Match": etag}).status == 304
    assert json.loads(ask(connection, "GET", "/v1/rules").body)["columns"] == 7


def test_work_that_never_waits_lets_the_event_loop_come_round(connection):
    assert json.loads(ask(connection, "GET", "/busy").body) == {"others_ran": True}


def test_a_waiter_that_hangs_up_gives_its_place_back(server):
    api = Api(server.url)
    game = api.create()
    with socket.create_connection(("127.0.0.1", server.port)) as held:
        held.sendall(f"GET {game.path}?wait=turn&timeout=55 HTTP/1.1\r\nHost: x\r\n\r\n".encode())
        eventually(lambda: api.metric("quatro_waiters") == 1)
        assert api.get(game.path, wait="turn", timeout=0.01).status_code == 503
    eventually(lambda: api.get(game.path, wait="turn", timeout=0.01).is_success, seconds=10)


def test_a_multipart_value_is_read_in_its_own_charset(server):
    part = (
        'Content-Disposition: form-data; name="name"\r\nContent-Type: text/plain; charset=latin-1'
    )
    body = f"--b\r\n{part}\r\n\r\nZoë\r\n--b--\r\n".encode("latin-1")
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    seating = ok(Api(server.url).post("/v1/games", content=body, headers=headers), 201)
    assert seating["game"]["seats"][0]["name"] == "Zoë"
