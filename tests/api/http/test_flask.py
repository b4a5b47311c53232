"""What Flask offers to whoever deploys the app works on every route."""

import gc
import json
import re
import subprocess
import sys
import tracemalloc

import pytest
from flask import abort, got_request_exception, request, request_started

from quatro.errors import Refusal
from quatro.games import playing
from quatro.store import keys
from tests.support.contract import check_shape
from tests.support.servers import ROOT, environment


@pytest.fixture
def ada(api):
    return api.position("R2 G4 / Y5")[0]


@pytest.fixture
def move(app, ada):
    def send(query="", **body):
        headers = {"Authorization": f"Bearer {ada.token}"}
        body = {"tile": "R2", "column": 0, **body}
        return app.test_client().post(f"{ada.path}/moves/place{query}", json=body, headers=headers)

    return send


@pytest.fixture
def broken(monkeypatch):
    def fail(games, game_id, *, caller, **_):
        hand = "G4"
        raise ZeroDivisionError(hand, caller.token)

    monkeypatch.setattr(playing, "move", fail)


def test_request_started_and_teardown(app, move):
    seen = []
    app.teardown_appcontext(lambda error: seen.append(("torn down", error)))
    with request_started.connected_to(lambda _: seen.append(request.endpoint), app):
        assert move().status_code == 200
    assert seen == ["moves.place", ("torn down", None)]


def test_before_and_after_request_see_even_a_long_poll(app, move):
    app.before_request(lambda: ("Closed", 403) if request.path == "/v1/rules" else None)

    @app.after_request
    def sign(response):
        response.headers["X-Turn"] = response.json["turn"] if response.is_json else "none"
        return response

    assert app.test_client().get("/v1/rules").status_code == 403
    assert move("?wait=turn&timeout=0.01").headers["X-Turn"] == "1"


def test_a_wrapped_view_function(app, move):
    place = app.view_functions["moves.place"]
    app.view_functions["moves.place"] = lambda **path: (place(**path), {"X-Wrapped": path["id"]})
    answer = move()
    assert answer.headers["X-Wrapped"] == answer.json["id"]


def test_a_users_error_handlers(app, move, broken):
    app.register_error_handler(Refusal, lambda refusal: (str(refusal.code), 400))
    app.register_error_handler(ZeroDivisionError, lambda _: ("Ours", 502))
    assert move(column=9).text == "invalid_request"
    assert move().text == "Ours"


def test_a_failure_is_signalled_and_answered_as_a_problem(app, move, broken, ada, caplog):
    seen = []
    with got_request_exception.connected_to(lambda _, exception: seen.append(exception), app):
        assert move(column=9).status_code == 422
        answer = move()
    assert [type(error) for error in seen] == [ZeroDivisionError]
    assert (answer.status_code, answer.mimetype) == (500, "application/problem+json")
    check_shape("Problem", answer.json)
    (logged,) = [record for record in caplog.records if record.exc_info]
    assert logged.facts == {"request_id": answer.headers["X-Request-Id"]}
    assert ada.id not in logged.getMessage()


def test_a_damaged_game_is_signalled_too(app, stack, api):
    game, seen = api.create(), []
    stack.redis.client.hset(keys.game(game.id), "roster", "?")
    with got_request_exception.connected_to(lambda _, exception: seen.append(exception), app):
        answer = app.test_client().get(game.path)
    stack.redis.client.delete(keys.game(game.id))
    assert (answer.status_code, len(seen)) == (500, 1)
    assert "damaged" in answer.json["detail"]


@pytest.mark.parametrize(
    ("raised", "status", "code"),
    [(413, 413, "too_large"), (417, 400, "malformed_request"), (502, 500, "internal_error")],
)
def test_an_abort_becomes_a_problem(app, move, raised, status, code):
    app.before_request(lambda: abort(raised))
    answer = move()
    assert (answer.status_code, answer.json["code"]) == (status, code)


def test_the_manuals_sentry_gets_a_failure_and_no_secret(stack, ada, tmp_path):
    (page,) = [p for p in ROOT.glob("docs/**/*.md") if "import sentry_sdk" in p.read_text()]
    (code,) = re.findall(r"```py\n([^`]*import sentry_sdk.*?)```", page.read_text(), re.S)
    (tmp_path / "monitored.py").write_text(code)
    key = ada.get()["stream_url"].partition("key=")[2]
    run = subprocess.run(
        [sys.executable, "-c", FAIL_UNDER_SENTRY],
        input=json.dumps([ada.path, ada.token, key]),
        env=environment(redis_url=stack.redis.url),
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    items = [json.loads(line) for line in run.stdout.splitlines()]
    events = [item["payload"] for item in items if item["type"] == "event"]
    routes = ["/v1/games/<id>/moves/place", "/v1/games/<id>/stream"] * 2
    assert [event["transaction"] for event in events] == routes, run.stderr
    assert {event["exception"]["values"][0]["type"] for event in events} == {"ZeroDivisionError"}
    assert {item["type"] for item in items} <= {"event", "sessions", "client_report"}
    for secret in (ada.id, ada.token, key, "G4", "203.0.113.9"):
        assert secret not in run.stdout


FAIL_UNDER_SENTRY = """
import json, sys, sentry_sdk
from monitored import app
from quatro.games.repository import GameRepository

class Printing(sentry_sdk.Transport):
    def capture_envelope(self, envelope):
        for item in envelope.items:
            print(json.dumps({"type": item.type, "payload": json.loads(item.get_bytes())}))

def fail(self, game_id, *more):
    hand = "G" + str(4)
    raise ZeroDivisionError(hand, game_id)

sentry_sdk.get_client().transport, GameRepository.read = Printing(), fail
path, token, key = json.load(sys.stdin)
body, headers = {"tile": "G" + str(4), "column": 0}, {"Authorization": f"Bearer {token}"}
client = app.test_client()
client.environ_base["REMOTE_ADDR"] = ".".join(["203.0.113", "9"])
# With this header, any client can ask Sentry to trace its request.
for trace in ({}, {"sentry-trace": f"{'a' * 32}-{'b' * 16}-1"}):
    client.post(f"{path}/moves/place", json=body, headers=headers | trace).close()
    client.get(f"{path}/stream?key={key}", headers=trace).close()
sentry_sdk.flush()
"""


def test_nothing_that_a_client_sends_is_kept(app, ada, caplog):
    caplog.set_level("ERROR", "quatro")
    client = app.test_client()

    def send(number):
        padding = f"{number}{'x' * 3000}"
        for content_type in (f"application/json; a={padding}", f"text/plain; charset={padding}"):
            headers = {"Content-Type": content_type, "Authorization": f"Bearer {padding}"}
            path = f"{ada.path}/moves/exchange?_={number}"
            assert client.post(path, data='{"tile": "R2"}', headers=headers).status_code < 500

    send(0)
    tracemalloc.start()
    for number in range(200):
        send(number)
    gc.collect()
    kept = tracemalloc.take_snapshot().traces
    tracemalloc.stop()
    assert sum(3000 < trace.size < 3200 for trace in kept) < 10
