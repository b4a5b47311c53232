"""Wrong addresses and proxies, on real sockets."""

import socket
import traceback

import pytest

import quatro_sdk
from quatro_sdk import ApiError, ConnectionFailed, NotFound, Quatro, QuatroError
from tests.sdk.peers import HEALTHY, PAGE, answer, self_signed

pytestmark = pytest.mark.usefixtures("names", "pauses")

CALLS = [
    lambda client: client.rules.get(),
    lambda client: client.matchmaking.cancel(),
    lambda client: client.games.stream("x"),
    lambda client: client.players.replays("x"),
]


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    return self_signed(tmp_path_factory.mktemp("tls"))


@pytest.fixture
def fails_at_once(side, pauses):
    def check(url, kind, said):
        client = side.client(url, "secret")
        for call in CALLS:
            with pytest.raises(QuatroError, match=said) as raised:
                side.finish(call(client))
            assert type(raised.value) is kind
            assert "secret" not in repr(raised.value)
        assert pauses == []

    return check


def test_an_untrusted_certificate(fails_at_once, peer, tls):
    url = f"https://{peer(HEALTHY, tls=tls).place}"
    fails_at_once(url, ConnectionFailed, "self.signed certificate")


def test_https_to_a_plain_port(fails_at_once, peer):
    fails_at_once(f"https://{peer(answer(400)).place}", ConnectionFailed, r"\[SSL")


def test_a_name_that_does_not_resolve(fails_at_once, names):
    names["quatro.test"] = socket.EAI_NONAME
    fails_at_once("quatro.test", ConnectionFailed, "quatro.test.*injected")


@pytest.mark.parametrize(
    ("reply", "kind", "said"),
    [(PAGE, QuatroError, "a web page"), (answer(404), NotFound, "not as the Quatro API does")],
    ids=["200", "404"],
)
def test_another_site(fails_at_once, peer, reply, kind, said):
    fails_at_once(f"ada:secret@{peer(reply).place}", kind, said)


def test_a_redirect_is_named_and_not_followed(fails_at_once, peer):
    target = peer(HEALTHY)
    moved = peer(answer(308, Location=f"http://ada:secret@{target.place}/new?state=secret"))
    fails_at_once(moved.place, ApiError, f"redirects to http://{target.place}/new,")
    assert target.requests == []


@pytest.mark.parametrize(
    "play",
    [
        lambda url: quatro_sdk.run_bot(pytest.fail, url),
        lambda url: quatro_sdk.play_seat(pytest.fail, Quatro(url, "token"), "x"),
        lambda url: quatro_sdk.climb(pytest.fail, "Ada", url, token="token"),
    ],
    ids=["run_bot", "play_seat", "climb"],
)
def test_a_bot_gives_up_on_an_address_that_never_answers(peer, tls, pauses, play):
    place = peer(HEALTHY, tls=tls).place
    with pytest.raises(ConnectionFailed, match="certificate verify failed"):
        play(f"https://{place}")
    assert pauses == []
    with pytest.raises(ConnectionFailed):
        play(f"http://{place}")


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_service_that_hangs_up_may_be_starting(side, peer, pauses, caplog, scheme):
    place = peer(b"").place
    with pytest.raises(ConnectionFailed, match="is the service running"):
        side.finish(side.client(f"{scheme}://ada:secret@{place}", retries=3).health.live())
    assert len(pauses) == 3
    assert caplog.text.count(f"No answer from {place}") == 1
    assert "secret" not in caplog.text


def test_a_resolver_that_is_out_of_reach_is_retried(side, names, pauses):
    names["quatro.test"] = socket.EAI_AGAIN
    with pytest.raises(ConnectionFailed):
        side.finish(side.client("quatro.test").rules.get())
    assert len(pauses) == 5


def test_once_any_token_has_had_an_answer_a_fault_is_an_outage(side, peer, names, pauses):
    client = side.client(f"quatro.test:{peer(HEALTHY).port}")
    one, other = client.with_token("one"), client.with_token("other")
    side.finish(one.health.live())
    names["quatro.test"] = socket.EAI_NONAME
    with pytest.raises(ConnectionFailed):
        side.finish(other.health.live())
    assert len(pauses) == 5


@pytest.mark.parametrize("host", ["127.0.0.1", "LocalHost", "game.localhost"])
def test_loopback_goes_direct(side, peer, monkeypatch, host):
    proxy, service = peer(HEALTHY), peer(HEALTHY)
    monkeypatch.setenv("HTTP_PROXY", proxy.place)
    side.finish(side.client(f"{host}:{service.port}").health.live())
    assert (len(proxy.requests), len(service.requests)) == (0, 1)


def test_another_host_goes_through_the_proxy(side, peer, monkeypatch):
    proxy, service = peer(HEALTHY), peer(HEALTHY)
    monkeypatch.setenv("HTTP_PROXY", proxy.place)
    side.finish(side.client(f"quatro.test:{service.port}/prefix/").health.live())
    assert proxy.requests[0].split()[1] == b"http://quatro.test:%d/prefix/healthz" % service.port


def test_a_proxy_that_refuses_the_tunnel(fails_at_once, peer, monkeypatch):
    proxy = peer(answer(407))
    monkeypatch.setenv("HTTPS_PROXY", f"ada:secret@{proxy.place}")
    fails_at_once(f"https://quatro.test:{proxy.port}", ConnectionFailed, "ProxyError: 407")


@pytest.mark.parametrize("value", ["socks4://ada:hunter2@a.test", "http://ada:hunter2/x@a.test"])
def test_an_unusable_proxy_is_refused_without_its_password(monkeypatch, value):
    monkeypatch.setenv("ALL_PROXY", value)
    with pytest.raises(QuatroError, match="unusable_proxy") as raised:
        Quatro("quatro.test")
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))
    Quatro("localhost").close()
