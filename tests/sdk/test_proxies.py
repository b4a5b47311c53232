"""The proxy variables."""

import base64
import socket
import sys
import traceback

import httpx2
import pytest

from quatro_sdk import ApiError, ConnectionFailed, QuatroError
from quatro_sdk._proxy import proxy_for
from tests.sdk.peers import HEALTHY, answer

pytestmark = pytest.mark.usefixtures("names", "pauses")


@pytest.fixture(autouse=True)
def without_socks(monkeypatch):
    monkeypatch.setitem(sys.modules, "socksio", None)


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "http_proxy", "Http_Proxy", "ALL_PROXY"])
@pytest.mark.parametrize("host", ["127.0.0.1", "LocalHost", "game.localhost"])
def test_loopback_goes_direct(side, peer, monkeypatch, variable, host):
    proxy, service = peer(HEALTHY), peer(HEALTHY)
    monkeypatch.setenv(variable, proxy.place)
    side.finish(side.client(f"{host}:{service.port}", "token").health.live())
    assert (len(proxy.requests), len(service.requests)) == (0, 1)


def test_every_way_to_write_loopback_is_known(monkeypatch):
    monkeypatch.setenv("all_proxy", "proxy.test")
    own = ["localhost.", "127.9.8.7", "127.1", "0.0.0.0", "0", "[::1]", "[::ffff:127.0.0.1]"]
    others = ["localhost.test", "notlocalhost", "127.0.0.1.test", "192.0.2.1", "[2001:db8::1]"]
    assert [host for host in own + others if proxy_for(httpx2.URL(f"https://{host}"))] == others


def test_another_host_goes_through_the_proxy(side, peer, monkeypatch):
    proxy = peer(HEALTHY)
    monkeypatch.setenv("HTTP_PROXY", f"http://ada:hunter2@{proxy.place}")
    monkeypatch.setenv("ALL_PROXY", "socks5://unused.test")
    side.finish(side.client("http://quatro.test/prefix/").health.live())
    assert proxy.requests[0].startswith(b"GET http://quatro.test/prefix/healthz ")
    assert base64.b64encode(b"ada:hunter2") in proxy.requests[0]


@pytest.mark.parametrize(
    ("entry", "covered", "other"),
    [
        ("a.test, Quatro.Test", "quatro.test", "myquatro.test"),
        ("quatro.test", "eu.quatro.test", "quatro.test.test"),
        (".quatro.test", "eu.quatro.test", "quatro.test"),
        ("*.quatro.test", "eu.quatro.test", "quatro.test"),
        ("quatro.test:80", "quatro.test", "quatro.test:81"),
        ("http://quatro.test,https://a.test", "quatro.test", "a.test"),
        ("192.0.2.0/25,,[", "192.0.2.9", "192.0.2.200"),
        ("2001:db8::1", "[2001:db8::1]", "[2001:db8::2]"),
        ("[2001:db8::1]:81", "[2001:db8::1]:81", "[2001:db8::1]"),
    ],
)
def test_no_proxy_covers_what_it_names(monkeypatch, entry, covered, other):
    monkeypatch.setenv("HTTP_PROXY", "proxy.test")
    monkeypatch.setenv("NO_PROXY", entry)
    assert not proxy_for(httpx2.URL(f"http://{covered}"))
    assert proxy_for(httpx2.URL(f"http://{other}"))


@pytest.mark.parametrize(
    ("value", "advice"),
    [
        ("socks5://ada:hunter2@proxy.test", "pip install 'httpx2[socks]'"),
        ("socks4://ada:hunter2@proxy.test", "unknown kind"),
        ("http://ada:hunter2/x@proxy.test", "percent-encoded"),
        ("http://ada:2#hunter2@proxy.test", "percent-encoded"),
        ("http://ada:hunter2", "not a URL"),
        ("http://ada:hunter2@proxy.test:99999", "not a URL"),
        ("http://", "not a URL"),
    ],
)
def test_an_unusable_proxy_matters_only_where_it_applies(side, peer, monkeypatch, value, advice):
    service = peer(HEALTHY)
    monkeypatch.setenv("ALL_PROXY", value)
    with pytest.raises(QuatroError, match="ALL_PROXY") as raised:
        side.client("quatro.test")
    assert advice in raised.value.detail
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))
    side.finish(side.client(service.place).health.live())
    monkeypatch.setenv("no_proxy", "*")
    side.finish(side.client(f"quatro.test:{service.port}").health.live())


def test_a_callers_own_client_is_left_alone(side, peer, monkeypatch):
    proxy, service = peer(HEALTHY), peer(HEALTHY)
    monkeypatch.setenv("HTTP_PROXY", proxy.place)
    http = httpx2.Client() if side.is_sync else httpx2.AsyncClient()
    side.finish(side.client(service.place, http=http).health.live())
    assert (len(proxy.requests), len(service.requests)) == (1, 0)


@pytest.mark.parametrize(
    ("scheme", "reply", "kind", "advice", "retries"),
    [
        ("http", answer(407), ApiError, "valid login", 0),
        ("https", answer(407), ConnectionFailed, "valid login", 0),
        ("https", answer(403), ConnectionFailed, "NO_PROXY", 0),
        ("http", b"\x05\xff", ConnectionFailed, "does not speak HTTP", 0),
        ("https", answer(502), ConnectionFailed, "running", 5),
    ],
)
def test_a_proxy_that_refuses_is_named(
    side, peer, monkeypatch, pauses, caplog, scheme, reply, kind, advice, retries
):
    proxy = peer(reply)
    monkeypatch.setenv("ALL_PROXY", f"ada:hunter2@{proxy.place}")
    with pytest.raises(kind, match=advice) as raised:
        side.finish(side.client(f"{scheme}://quatro.test").health.live())
    assert f"{proxy.place} (from ALL_PROXY)" in raised.value.detail
    assert "hunter2" not in repr(raised.value) + caplog.text
    assert len(pauses) == retries


def test_a_proxy_whose_name_is_wrong_gets_the_blame(side, names, monkeypatch):
    names["proxy.test"] = socket.EAI_NONAME
    monkeypatch.setenv("HTTP_PROXY", "proxy.test:3128")
    with pytest.raises(ConnectionFailed, match=r"proxy.test:3128 \(from HTTP_PROXY\) does not res"):
        side.finish(side.client("quatro.test").health.live())
