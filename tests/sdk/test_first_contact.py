"""A client that has never had a good answer says why at once."""

import socket

import httpx2
import pytest

import quatro_sdk
from quatro_sdk import ApiError, ConnectionFailed, InvalidRequest, NotFound, Quatro, QuatroError
from tests.sdk.peers import HEALTHY, PAGE, Certificate, answer

pytestmark = pytest.mark.usefixtures("names", "pauses")

CALLS = [
    lambda client: client.rules.get(),
    lambda client: client.games.create(),
    lambda client: client.games.stream("x"),
    lambda client: client.matchmaking.cancel(),
]
NGINX_400 = "<title>400 The plain HTTP request was sent to HTTPS port</title>"


@pytest.fixture
def fails_at_once(side, pauses):
    def check(url, kind, advice, calls=CALLS):
        client = side.client(url, "token")
        for call in calls:
            with pytest.raises(kind) as raised:
                side.finish(call(client))
            assert advice in raised.value.detail
            assert "secret" not in repr(raised.value)
        assert pauses == []
        return raised.value

    return check


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({}, "SSL_CERT_FILE"),
        ({"end": "20010101000000Z"}, "has expired"),
        ({"name": "DNS:other.test"}, "for another name"),
    ],
)
def test_a_bad_certificate(fails_at_once, peer, tmp_path, monkeypatch, options, advice):
    certificate = Certificate(tmp_path, **options)
    if options:
        monkeypatch.setattr("quatro_sdk.client._tls", lambda: certificate.trusting)
    service = peer(HEALTHY, tls=certificate.serving)
    error = fails_at_once(f"https://{service.place}", ConnectionFailed, advice)
    assert error.code == "connection_failed"


def test_https_to_a_plain_port(fails_at_once, peer):
    place = peer(answer(400)).place
    fails_at_once(f"https://{place}/q", ConnectionFailed, f"use http://{place}/q")


def test_https_to_a_plain_port_that_hangs_up(fails_at_once, peer):
    place = peer(b"", HEALTHY).place
    fails_at_once(f"https://{place}", ConnectionFailed, f"use http://{place}", CALLS[:1])


def test_http_to_a_tls_port(fails_at_once, peer, tmp_path):
    place = peer(HEALTHY, tls=Certificate(tmp_path).serving).place
    fails_at_once(place, ConnectionFailed, f"use https://{place}")


@pytest.mark.parametrize(
    ("reply", "kind", "advice"),
    [
        (answer(400, NGINX_400), InvalidRequest, "expects TLS; use https://127.0.0.1:"),
        (PAGE, QuatroError, "login page or another site"),
        (answer(401), quatro_sdk.Unauthorized, "wants a login"),
        (answer(404), NotFound, "Check the base URL"),
        (answer(302, Location="/login?state=secret"), ApiError, "/login, and"),
    ],
)
def test_another_site(fails_at_once, peer, reply, kind, advice):
    error = fails_at_once(f"ada:secret@{peer(reply).place}", kind, advice)
    assert (type(error), error.code) == (kind, "unexpected_answer")


@pytest.mark.parametrize("reply", [b"SSH-2.0-x\r\n", b"-ERR unknown\r\n", b"220 hi\r\n\r\n", b"\0"])
def test_a_service_that_is_not_http(fails_at_once, peer, reply):
    fails_at_once(peer(reply).place, ConnectionFailed, "does not speak HTTP")


def test_a_redirect_is_named_and_not_followed(fails_at_once, peer):
    target = peer(HEALTHY)
    moved = peer(answer(308, Location=f"http://{target.place}/new/v1/rules"))
    fails_at_once(f"{moved.place}/old", ApiError, f"use http://{target.place}/new as", CALLS[:1])
    assert target.requests == []


def test_a_name_that_does_not_resolve(fails_at_once, names):
    names["quatro.test"] = socket.EAI_NONAME
    fails_at_once("quatro.test", ConnectionFailed, "quatro.test does not resolve")


def test_a_resolver_that_is_out_of_reach_is_retried(side, names, pauses):
    names["quatro.test"] = socket.EAI_AGAIN
    with pytest.raises(ConnectionFailed):
        side.finish(side.client("quatro.test").rules.get())
    assert len(pauses) == 5


@pytest.mark.parametrize(
    "end", ["/v1", "/v1/", "/v1/games", "/docs", "/docs#/games", "?key=secret", "/#/game/x", "/q"]
)
def test_a_base_url_with_too_much(fails_at_once, stack, end):
    error = fails_at_once(stack.url + end, QuatroError, f"use {stack.url}")
    assert error.detail.endswith(stack.url)


@pytest.mark.parametrize("prefix", ["/quatro", "/quatro/", "/v1", "/docs"])
def test_any_prefix_is_kept(side, peer, prefix):
    service = peer(HEALTHY, answer(204))
    client = side.client(service.place + prefix)
    side.finish(client.health.live())
    side.finish(client.with_token("token").games.stream("x"))
    assert [request.split()[1].decode() for request in service.requests] == [
        prefix.rstrip("/") + route for route in ("/healthz", "/v1/games/x/stream")
    ]


@pytest.mark.parametrize(("retries", "warnings"), [(0, 0), (1, 1), (3, 1)])
def test_a_refused_connection_is_announced_and_retried(side, pauses, caplog, retries, warnings):
    with socket.socket() as unopened:
        unopened.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unopened.getsockname()[1]}"
        with pytest.raises(ConnectionFailed):
            side.finish(side.client(f"ada:secret@{place}", retries=retries).rules.get())
    assert len(pauses) == retries
    assert caplog.text.count(f"Trying http://{place} again") == warnings


def test_a_service_that_hangs_up_while_it_starts_is_retried(side, peer, pauses):
    service = peer(b"", b"", b"", HEALTHY)
    side.finish(side.client(service.place, "token").health.live())
    assert len(pauses) == 1
    assert [b"token" in request for request in service.requests] == [True, False, False, True]


def test_a_callers_own_client_gets_no_probe(side, peer):
    service = peer(b"")
    http = httpx2.Client() if side.is_sync else httpx2.AsyncClient()
    with pytest.raises(ConnectionFailed):
        side.finish(side.client(service.place, http=http, retries=0).health.live())
    assert len(service.requests) == 1


def test_after_any_relatives_good_answer_a_fault_is_an_outage(side, peer, names, pauses):
    client = side.client(f"quatro.test:{peer(HEALTHY).port}")
    one, other = client.with_token("one"), client.with_token("other")
    side.finish(one.health.live())
    names["quatro.test"] = socket.EAI_NONAME
    for relative in (client, other):
        with pytest.raises(ConnectionFailed, match="No answer"):
            side.finish(relative.health.live())
    assert len(pauses) == 10


def test_after_a_good_answer_a_stream_backs_off_from_a_page(side, peer, pauses):
    client = side.client(peer(HEALTHY, *[PAGE] * 7, answer(204)).place)
    side.finish(client.health.live())
    side.finish(client.games.stream("x"))
    assert len(pauses) == 7
    assert pauses[-1] > 2


@pytest.mark.parametrize(
    "play",
    [
        lambda url: quatro_sdk.run_bot(pytest.fail, url),
        lambda url: quatro_sdk.play_seat(pytest.fail, Quatro(url, "token"), "x"),
        lambda url: quatro_sdk.climb(pytest.fail, "Ada", url),
    ],
    ids=["run_bot", "play_seat", "climb"],
)
def test_a_bot_stops_at_once(peer, tmp_path, monkeypatch, pauses, play):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    service = peer(HEALTHY, tls=Certificate(tmp_path).serving)
    with pytest.raises(ConnectionFailed, match="not trusted"):
        play(f"https://{service.place}")
    assert pauses == []
