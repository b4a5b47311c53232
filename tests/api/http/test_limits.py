"""Rate limits and metrics."""

import time
from ipaddress import ip_network

import pytest

from quatro.api.proxies import Proxies
from tests.support.api import Api, ok, refused
from tests.support.every_route import operations
from tests.support.positions import columns
from tests.support.servers import Gunicorn, eventually, is_running


def test_each_limit_is_named_and_none_refuses_a_move(own, launch):
    settings = {"rate_limit": "on", "rate_limit_factor": 0.0001}  # 1 to 3 requests in a window
    stack = own(worker=False, **settings)
    api = Api(stack.server.url, launch(Gunicorn, stack.redis.url, **settings).url)
    ada, bo = api.position("R2 / Y5")
    asks = {
        "create": lambda: api.post("/v1/games", headers={"X-Forwarded-For": "203.0.113.9"}),
        "join": lambda: api.post(f"{ada.path}/seats"),
        "analysis": lambda: api.post("/v1/analysis", {"board": columns(""), "hand": ["R2"]}),
        "wait": lambda: api.get(bo.path, bo.token, wait="turn", timeout=0.01),
        "register": lambda: api.post("/v1/players", {"name": "ada"}),
        "rotate": lambda: api.post("/v1/me/token", token="x"),
        "history": lambda: api.get(ada.path, version=1),
        "download": lambda: api.get("/v1/players/careful/replays"),
        "png": lambda: api.get(f"{ada.path}/board.png"),
        "webhook": lambda: api.request("PUT", "/v1/me/webhook", "x", json={"url": "x"}),
        "review": lambda: api.get(f"{ada.path}/review"),
    }
    rates = {rate["name"]: rate["requests"] for rate in ok(api.get("/v1/rules"))["limits"]["rates"]}
    assert set(rates) == {*asks, "rejoin", "batch", "unknown_entries"}  # which have their own
    for name, ask in asks.items():
        answers = [ask() for _ in range(rates[name] + 1)]
        problem = refused(answers[-1], 429, "rate_limited")
        assert f"`{name}`" in problem["detail"] and problem["params"]["limit"] == name
        assert (answers[0].status_code == 429) == (name in ("create", "join"))  # used above
    for method, route in (("GET", "board.svg"), ("POST", "bots"), ("DELETE", "rematch")):
        body = {"level": "casual"} if method == "POST" else None
        answer = api.request(method, f"{ada.path}/{route}", ada.token, json=body)
        refused(answer, 429, "rate_limited")
    for path in (
        "players",
        "players/x/games",
        "players/x/versus/y",
        "me/invitations",
        "me/notices",
    ):
        refused(api.get(f"/v1/{path}", "x"), 429, "rate_limited")
    refused(api.post(f"{ada.path}/decline", token="x"), 429, "rate_limited")
    refused(api.request("DELETE", "/v1/me", "x"), 429, "rate_limited")
    for method, path, operation in operations().values():
        if path.startswith("/v1/tournaments"):
            body = {"name": "x"} if "requestBody" in operation else None
            refused(
                api.request(method, path.format(id="x", name="y"), "x", json=body),
                429,
                "rate_limited",
            )
    assert ada.play("R2 0", wait="turn", timeout=0.01)["version"] == 3


def test_retry_after_is_true(own):
    api = own(worker=False, rate_limit="on", rate_limit_factor=0.025).api  # one every two seconds
    refusal = eventually(lambda: (r := api.post("/v1/games")).status_code == 429 and r, every=0)
    assert refusal.headers["retry-after"] in ("1", "2")
    time.sleep(int(refusal.headers["retry-after"]))
    ok(api.post("/v1/games"), 201)


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("203.0.113.1", "198.51.100.7", "203.0.113.1"),
        ("10.0.0.1", "192.0.2.1, 198.51.100.7", "198.51.100.7"),
        ("10.0.0.1", "198.51.100.7, 10.0.0.2", "198.51.100.7"),
        ("10.0.0.1", "198.51.100.7:51234", "198.51.100.7"),
        ("10.0.0.1", "[2001:db8::1]:51234, 10.0.0.2:80", "2001:db8::2"),
        ("10.0.0.1", "[2001:db8::1]", "2001:db8::2"),
        ("10.0.0.1", "nonsense", "10.0.0.1"),
        ("::ffff:10.0.0.1", "2001:db8::1", "2001:db8::2"),
    ],
)
def test_only_trusted_proxies_name_the_client(peer, forwarded, client):
    found = Proxies([ip_network("10.0.0.0/8")]).client_id_for(peer, forwarded)
    assert (
        found == Proxies([]).client_id_for(client, "") != Proxies([]).client_id_for("192.0.2.1", "")
    )


def test_metrics_add_up_all_workers_dead_ones_too(own):
    stack = own(worker=False, workers=2, real=True)
    api, fresh = stack.api, {"Connection": "close"}

    for _ in range(20):
        game = ok(api.post("/v1/games", {"bots": ["random"], "first_seat": 1}, headers=fresh), 201)[
            "game"
        ]
    with api.stream(game["stream_url"]):
        eventually(lambda: api.metric("quatro_waiters"))
        assert [api.metric("quatro_waiters") for _ in range(5)] == [1] * 5
        workers = stack.server.family()[1:]
        for worker in workers:
            worker.kill()
        eventually(lambda: not any(map(is_running, workers)))
        eventually(lambda: api.metric("quatro_waiters") == 0)
    assert api.metric("quatro_requests_total", route="/v1/games", status="201") == 20
    assert api.metric("quatro_jobs_due", lane="bots") == 20


@pytest.mark.parametrize(
    ("peer", "headers", "status"),
    [
        *((peer, {}, 200) for peer in ("127.0.0.1", "::1", "", "10.1.2.3", "172.31.0.1")),
        *((peer, {}, 200) for peer in ("192.168.0.9", "fd00::1", "::ffff:10.0.0.1")),
        *((peer, {}, 404) for peer in ("203.0.113.9", "172.32.0.1", "2001:db8::1")),
        ("::ffff:203.0.113.9", {}, 404),
        ("203.0.113.9", {"X-Forwarded-For": "127.0.0.1"}, 404),
        ("127.0.0.1", {"X-Forwarded-For": "10.0.0.1"}, 404),
        ("127.0.0.1", {"X-Forwarded-Proto": "https"}, 404),
        ("10.0.0.1", {"Forwarded": "for=203.0.113.9"}, 404),
        ("10.0.0.1", {"X-Real-IP": "203.0.113.9"}, 404),
        ("10.0.0.1", {"Via": "1.1 proxy"}, 404),
    ],
)
def test_metrics_are_only_for_a_direct_request_from_a_private_address(app, peer, headers, status):
    in_process = app.test_client()
    with in_process.get("/metrics", headers=headers, environ_base={"REMOTE_ADDR": peer}) as answer:
        assert (answer.status_code, "quatro_redis_up" in answer.text) == (status, status == 200)
