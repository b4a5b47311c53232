"""Input as people type it, and input that is wrong."""

import json
import socket

import pytest

from tests.support.api import codes, ok, refused
from tests.support.positions import setup

JSON = '{"tile": "R2", "column": 3}'
FORM = "application/x-www-form-urlencoded"


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (JSON, None),
        (JSON, FORM),
        (JSON, "text/plain"),
        (JSON.encode("utf-8-sig"), "application/json"),
        (JSON.encode("utf-16"), "application/json"),
        ('{"tile": "r2", "column": 3.0, "version": null, "type": "place"}', None),
        ("tile=r2&column=3", FORM),
        ("tile=R2&column=3&version=\n", None),
        (
            '--x\r\nContent-Disposition: form-data; name="tile"\r\n\r\nR2\r\n--x\r\n'
            'Content-Disposition: form-data; name="column"\r\n\r\n3\r\n--x--\r\n',
            "multipart/form-data; boundary=x",
        ),
    ],
)
def test_ways_to_send_a_move(api, body, content_type):
    ada, _ = api.position("R2 / Y5")
    headers = {"Authorization": f"bEaReR {ada.token}"}
    if content_type:
        headers["Content-Type"] = content_type
    game = ok(api.post(f"{ada.path}/moves/place/", content=body, headers=headers))
    assert codes(game["board"][3]) == ["R2"]


@pytest.mark.parametrize(
    "body", ["columns=5,1", "columns=1&columns=5", "columns=1%2C+5", "columns[]=1&columns[]=5"]
)
def test_a_list_in_a_form(api, body):
    ada, _ = api.position("R1S / Y5")
    ada.play("R1S 1")
    game = ok(api.post(f"{ada.path}/moves/swap", token=ada.token, content=body))
    assert codes(game["board"][5]) == ["R1S"]


def test_more_that_people_type(api):
    assert api.get(api.create().path, timeout=".5").status_code == 200
    assert (
        ok(api.post("/v1/games", content="bots=random random"), 201)["game"]["status"] == "playing"
    )
    for route, form in (("games", 'setup={"hands": []}'), ("analysis", "board=R0&hand=R2")):
        assert (
            "as JSON"
            in refused(api.post(f"/v1/{route}", content=form), 422, "invalid_request")["detail"]
        )
    assert (
        "visible"
        in refused(api.post("/v1/games", {"name": "\u3164"}), 422, "invalid_request")["detail"]
    )


def test_a_chunked_body(served):
    seating = ok(served.post("/v1/games", content=iter([b"name=A", b"da&public=true"])), 201)
    assert seating["game"]["seats"][0]["name"] == "Ada"


@pytest.mark.parametrize(
    "name", ["Zoë", "李雷", "علی\u200cرضا", "👩\u200d🚀", "<b>&\"'", "007", "x" * 40]
)
def test_names_in_any_script(api, name):
    assert ok(api.post("/v1/games", data={"name": name}), 201)["game"]["seats"][0]["name"] == name


@pytest.mark.parametrize(
    ("route", "body", "field", "advice"),
    [
        ("place", {"tile": "R2", "column": "3"}, "column", 'not the text "3"'),
        ("place", {"tile": "R2", "column": 3.5}, "column", "not 3.5"),
        ("place", {"tile": "R2", "column": True}, "column", "not true"),
        ("place", {"tile": "R2", "column": 7}, "column", "from 0 to 6"),
        ("place", {"tile": "R2", "column": None}, "column", "required"),
        ("place", {"tile": "R2", "colum": 3}, "colum", "did you mean `column`"),
        ("place", {"tile": "R1", "column": 3}, "tile", "did you mean R1P or R1S"),
        ("place", {"tile": ["R2"], "column": 3}, "tile", "not a list"),
        ("place", {"tile": "R2", "column": 3, "type": "swap"}, "type", "Give place"),
        ("swap", {"columns": [2, 2]}, "columns", "two different"),
        ("swap", {"columns": [2]}, "columns", "Give 2 items"),
        ("swap", {"columns": [2, 9]}, "columns", "[1]: Give a whole number"),
        ("swap", {"columns": [None, None]}, "columns", "null"),
        ("exchange", {}, "tile", "required"),
        ("exchange", {"tile": "R2", "wait": "turn"}, "wait", "belongs in the URL"),
    ],
)
def test_a_wrong_move_is_refused_by_field(api, route, body, field, advice):
    ada, _ = api.position("R2 / Y5")
    problem = refused(
        api.post(f"{ada.path}/moves/{route}", body, ada.token), 422, "invalid_request"
    )
    assert advice in problem["errors"][field][0]
    assert advice in problem["detail"]
    assert ada.get()["version"] == 2


@pytest.mark.parametrize(
    ("body", "field", "advice"),
    [
        ({"name": ""}, "name", "1 to 40"),
        ({"name": "  "}, "name", "visible"),
        ({"name": "a\x1b[2J"}, "name", "U+001B"),
        ({"name": "a\u202eb"}, "name", "U+202E"),
        ({"name": 7}, "name", "Give text"),
        ({"players": 5}, "players", "2 to 4"),
        ({"players": 1e300}, "players", "2 to 4"),
        ({"public": "yes"}, "public", "true or false"),
        ({"bots": ["clever"]}, "bots", "random, casual, careful, expert"),
        ({"bots": "random"}, "bots", "Give a list"),
        ({"players": 2, "bots": ["random"] * 2}, "bots", "Seat 0 is yours"),
        ({"first_seat": 2}, "first_seat", "0 to 1"),
        ({"turn_seconds": 0}, "turn_seconds", "1 to 604800"),
        ({"setup": 3}, "setup", "Give an object"),
        ({"setup": {"hand": []}}, "setup", "did you mean `hands`"),
        ({"setup": setup("R2 / G1", draws="r2")}, "setup", "R2 came twice"),
        ({"setup": setup("R2 / G1", "B0 B1 Y1 Y2 G2 G3 R0")}, "setup", "at most 6"),
        ({"setup": setup("R2 / G1", "B0|B1|B3|B5")}, "setup", "already make a line"),
        ({"setup": setup("R2 / G1"), "players": 3}, "setup", "each of 3 seats"),
        ({"_schema": 1}, "_schema", "Unknown field"),
    ],
)
def test_wrong_options_are_refused_by_field(api, body, field, advice):
    problem = refused(api.post("/v1/games", body), 422, "invalid_request")
    assert advice in " ".join(problem["errors"][field])


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        (b'{"name": "Ada"', "line 1 column 15"),
        (b"'{name:Ada}'", "not JSON"),
        (b"[1]", "not a list"),
        (b'{"age": NaN}', "not JSON"),
        (b'{"name": "\\ud800"}', "not JSON"),
        (b'{"name": "A", "name": "B"}', "twice"),
        (b"name=\xff", "not UTF-8"),
        (b"name=%ff", "not UTF-8"),
        (b'{"a":' * 500 + b"1" + b"}" * 500, "not JSON"),
        (b"[" * 60000, "not JSON"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_an_unreadable_body(api, body, advice):
    assert advice in refused(api.post("/v1/games", content=body), 400, "malformed_body")["detail"]


@pytest.mark.parametrize("wrap", [bytes, lambda body: iter([body])], ids=["sized", "chunked"])
def test_the_size_limit(served, wrap):
    ok(served.post("/v1/games", content=wrap(b"{}".ljust(65536))), 201)
    refused(served.post("/v1/games", content=wrap(b"{}".ljust(65537))), 413, "too_large")


@pytest.mark.parametrize(
    "query", ["wait=true", "timeout=56", "timeout=nan", "wiat=turn", "format=xml", "wait=%ff"]
)
def test_a_wrong_query(api, query):
    refused(api.get(f"{api.create().path}?{query}"), 422, "invalid_request")


def test_wrong_routes(api):
    game = api.create()
    assert (
        "/v1/games/{id}/moves/place"
        in refused(api.post(f"{game.path}/move/place"), 404, "not_found")["detail"]
    )
    assert "{id}/moves" in api.post(f"{game.path}/move").json()["detail"]
    assert "{id}/seats" in api.post(f"{game.path}/join").json()["detail"]
    assert "id missing" in api.post("/v1/games//moves/place").json()["detail"]
    assert "/v1 twice" in api.get("/v1/v1/rules").json()["detail"]
    assert "belongs in the body" in api.post("/v1/games?name=Ada").json()["detail"]
    response = api.get(f"{game.path}/moves/place")
    assert "Use POST" in refused(response, 405, "method_not_allowed")["detail"]
    assert "POST" in response.headers["allow"]
    for game_id in ("0" * 26, "{00}", "é", "%00", "a" * 3000):
        refused(api.get(f"/v1/games/{game_id}"), 404, "not_found")


@pytest.mark.parametrize(
    ("request_bytes", "code"),
    [
        (b"NONSENSE\r\n\r\n", "malformed_request"),
        (b"GET /" + b"a" * 9000 + b" HTTP/1.1\r\nHost: x\r\n\r\n", "too_large"),
        (b"POST /v1/games HTTP/1.1\r\nHost: x\r\nContent-Length: -1\r\n\r\n", "malformed_request"),
        (
            b"POST /v1/games HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
            "malformed_body",
        ),
        (b"POST /v1/games HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{", "too_slow"),
        (b"GET /v1/games?\xff=\xfe HTTP/1.1\r\nHost: x\r\n\r\n", "malformed_request"),
    ],
    ids=lambda value: repr(value[-24:]),
)
def test_broken_http_gets_a_problem(stack, request_bytes, code):
    with socket.create_connection(("127.0.0.1", stack.server.port), 30) as connection:
        connection.sendall(request_bytes)
        answer = b""
        while not answer.endswith(b"}"):
            answer += (received := connection.recv(9999))
            assert received
    assert json.loads(answer.partition(b"\r\n\r\n")[2])["code"] == code


def test_a_file_that_does_not_meet_if_match(api):
    refused(
        api.request("GET", "/js/api.js", headers={"If-Match": '"x"'}), 412, "precondition_failed"
    )
    assert api.request("GET", "/js/api.js", headers={"If-Match": "*"}).status_code == 200


@pytest.mark.parametrize(
    "path", ["/v1/rules", "/v1/nothing", "/v1/games/x?format=text", "/openapi.json", "/"]
)
def test_answers_declare_utf_8(api, path):
    assert api.get(path).charset_encoding == "utf-8"


@pytest.mark.parametrize("path", ["/js/api.js", "/"])
def test_a_range_past_the_end_of_a_file(api, path):
    api.http.headers["Accept"] = "text/html"
    whole = api.get(path).content
    response = api.request("GET", path, headers={"Range": f"bytes={len(whole)}-"})
    assert f"{len(whole)} bytes" in refused(response, 416, "range_not_satisfiable")["detail"]
    assert response.headers["content-range"] == f"bytes */{len(whole)}"
    last = api.request("GET", path, headers={"Range": f"bytes={len(whole) - 1}-"})
    assert (last.status_code, last.content) == (206, whole[-1:])
