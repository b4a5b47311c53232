"""Receivers that are slow, endless or somewhere that they should not be, and workers that die."""

import asyncio
import socket
import ssl
import subprocess
import sys
from itertools import chain, repeat

import pytest

from quatro.webhooks import deliveries, sending, slots
from quatro.webhooks.slots import Claimant
from tests.support import needs
from tests.support.api import ok
from tests.support.ladder import Player
from tests.support.receivers import LOOPBACK, SECRET, any_move, set_webhook, webhook_of
from tests.support.servers import eventually, free_port
from tests.support.stored import service_on
from tests.support.tournaments import Cup


def error_from(api, url):
    seat, _ = api.position("R2 / Y5")
    ok(set_webhook(seat, url))
    return eventually(lambda: ok(webhook_of(seat))["last_error"])


@pytest.fixture
def names(monkeypatch):
    """Every name under .test leads to loopback, with no lookup."""
    real, asked = socket.getaddrinfo, []

    def look_up(host, *arguments, **options):
        name = host.decode() if isinstance(host, bytes) else host
        if name.endswith(".test") and not options.get("flags"):
            asked.append(name)
            host = "127.0.0.1"
        return real(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return asked


def test_a_name_that_leads_to_our_own_network_is_not_connected_to(own, receiver, names):
    inside = receiver()
    url = f"https://inside.test:{inside.server_port}/"
    assert "QUATRO_WEBHOOK_NETWORKS" in error_from(own().api, url)
    assert inside.got == []


def test_a_name_is_looked_up_once_and_its_certificate_is_checked(
    own, receiver, names, tmp_path, monkeypatch
):
    certificate, key = tmp_path / "bot.crt", tmp_path / "bot.key"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=bot -addext subjectAltName=DNS:bot.test"
    command = [needs.program("openssl"), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    api, bot = own(**LOOPBACK).api, receiver(tls=tls)
    ok(set_webhook(api.position("R2 / Y5")[0], f"https://bot.test:{bot.server_port}/"))
    bot.wait_for(1)
    assert (bot.got[0].headers["Host"], names) == (f"bot.test:{bot.server_port}", ["bot.test"])
    assert "Hostname mismatch" in error_from(api, f"https://other.test:{bot.server_port}/")


def test_a_private_authority_without_key_usage_gets_the_cause_that_tls_gave(
    own, receiver, names, tmp_path, monkeypatch
):
    def make_certificate(name, *options):
        request = (
            f"req -x509 -newkey ed25519 -nodes -subj /CN={name} -keyout {name}.key -out {name}.crt"
        )
        command = [needs.program("openssl"), *request.split(), *options]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    make_certificate("ca")
    make_certificate(
        "bot", "-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "subjectAltName=DNS:bot.test"
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "bot.crt", tmp_path / "bot.key")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.crt"))
    api, bot = own(**LOOPBACK).api, receiver(lambda _: 500, tls=tls)
    error = error_from(api, f"https://bot.test:{bot.server_port}/")
    if sys.version_info >= (3, 13):
        assert error == "TLS failed: CA cert does not include key usage extension"
    else:
        assert error == "It answered 500"


def test_neither_a_redirect_nor_a_proxy_variable_is_followed(own, receiver, monkeypatch):
    elsewhere = receiver()
    for variable in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(variable, f"http://127.0.0.1:{elsewhere.server_port}")
    for variable in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(variable, raising=False)
    moved = receiver(lambda _: [f"HTTP/1.1 307 No\r\nLocation: {elsewhere.url}\r\n\r\n".encode()])
    assert "redirects are not followed" in error_from(own(**LOOPBACK).api, moved.url)
    assert elsewhere.got == []


def test_an_answer_is_bounded_in_time_and_size(home, receiver, monkeypatch):
    monkeypatch.setattr(sending, "ANSWER_SECONDS", 1)

    def drip(start):
        yield start
        while not slow.closed.wait(0.1):
            yield b"x"

    slow = receiver(lambda _: drip(b"HTTP/1.1 200 OK\r\nX-Slow: "))
    assert "no answer in 1 seconds" in error_from(home.api, slow.url)
    slow_body = receiver(lambda _: drip(b"HTTP/1.1 200 OK\r\n\r\n"))
    assert "did not come whole" in error_from(home.api, slow_body.url)
    endless = receiver(lambda _: chain([b"HTTP/1.1 200 OK\r\n\r\n"], repeat(b"x" * 4096)))
    assert "over 16384 bytes" in error_from(home.api, endless.url)
    assert "broke" in error_from(home.api, receiver(lambda _: [b"nonsense\r\n\r\n"]).url)
    assert "No connection" in error_from(home.api, f"http://127.0.0.1:{free_port()}/")


def test_a_hung_webhook_leaves_room_for_a_classmates_on_the_same_host(home, receiver, monkeypatch):
    monkeypatch.setattr(sending, "ANSWER_SECONDS", 60)
    monkeypatch.setattr(deliveries, "ANSWER_SECONDS", 60)
    share, hung_games = slots.MAX_IN_FLIGHT_PER_CLIENT_AND_HOST // 2, []

    def answer(delivery):
        return host.hang(delivery) if delivery["game"]["id"] in hung_games else any_move(delivery)

    def hung():
        return [each for each in host.got if each.json["game"]["id"] in hung_games]

    host = receiver(answer)
    for _ in range(40):
        seat, _ = home.api.position("R2 / Y5")
        hung_games.append(seat.id)
        ok(set_webhook(seat, host.url))
    host.wait_for(share)
    ok(set_webhook(classmate := home.api.create(bots=["random"]), f"{host.url}/classmate"))
    timed, _ = home.api.start(turn_seconds=1)
    eventually(lambda: classmate.get()["result"] and timed.get()["result"])
    assert len(hung()) == share
    host.closed.set()
    eventually(lambda: len(hung()) == 40)
    assert len({each.headers["webhook-id"] for each in host.got}) == len(host.got)


def test_no_one_loses_on_time_while_their_delivery_waits_for_a_slot(home, receiver, monkeypatch):
    monkeypatch.setattr(slots, "MAX_IN_FLIGHT_PER_CLIENT_AND_HOST", 1)
    games = service_on(home.redis).games
    bot = receiver(lambda each: bot.hang(each) if len(bot.got) == 1 else any_move(each))
    ok(set_webhook(home.api.position("R2 / Y5")[0], bot.url))
    bot.wait_for(1)
    waiting, _ = home.api.position("R2 / Y5", turn_seconds=3)
    ok(set_webhook(waiting, bot.url))
    deadline = games.get(waiting.id).deadline
    eventually(lambda: games.clock.now() > deadline + 1000)
    bot.closed.set()
    assert 0 < bot.wait_for(2)[1]["seconds"] <= 3
    assert eventually(lambda: waiting.events(after=2))[0]["type"] == "placed"


def test_a_receiver_is_charged_for_its_own_time(home, receiver):
    stuck = receiver()
    stuck.answer = stuck.hang
    ada, _ = home.api.position("R2 / Y5", turn_seconds=2)
    ok(set_webhook(ada, stuck.url))
    assert eventually(lambda: ada.get()["result"]) == {"winners": [1], "reason": "forfeit"}


def granted(requests):
    """Asks for a slot for each (claimant, deadline), and returns those that got one at once."""

    async def ask():
        shared, holders = slots.DeliverySlots(), []

        async def hold(request):
            async with shared.hold(*request):
                holders.append(request)
                await asyncio.Event().wait()

        await asyncio.wait([asyncio.create_task(hold(each)) for each in requests], timeout=0.01)
        return holders

    return asyncio.run(ask())


@pytest.mark.parametrize(
    ("claimant", "most"),
    [
        (lambda n: Claimant(f"client {n}", "", ("host", 1)), slots.MAX_IN_FLIGHT_PER_HOST),
        (lambda n: Claimant("client", "", ("host", n)), slots.MAX_IN_FLIGHT_PER_CLIENT),
        (lambda n: Claimant("client", str(n), ("host", 1)), 32),
        (lambda n: Claimant("client", "ada", ("host", 1)), 16),
    ],
)
def test_deliveries_in_flight_are_bounded(claimant, most):
    assert len(granted([(claimant(number), 0) for number in range(200)])) == most


def test_a_free_slot_goes_to_the_nearest_deadline(monkeypatch):
    monkeypatch.setattr(slots, "MAX_IN_FLIGHT", 1)
    shared, served = slots.DeliverySlots(), []

    async def deliver(owner, deadline):
        async with shared.hold(Claimant("client", owner, ("host", 1)), deadline):
            served.append(deadline)
            await asyncio.sleep(0)

    async def deliver_all():
        await asyncio.gather(*map(deliver, "aabab", (9, 5, 4, 2, 3)))

    asyncio.run(deliver_all())
    assert served == [9, 2, 3, 4, 5]


@pytest.mark.slow
def test_an_endpoint_plays_a_tournament_through_a_kill_of_the_worker(own, receiver):
    stack = own(real=True, **LOOPBACK)

    def answer(delivery):
        if len(bot.got) == 5:  # so that this delivery is in flight
            stack.worker.kill()
        return any_move(delivery)

    ada, bot = Player(stack.api), receiver(answer)
    body = {"url": bot.url, "secret": SECRET}
    ok(stack.api.request("PUT", "/v1/me/webhook", ada.token, json=body))
    cup = Cup(ada, bots=["random", "casual", "careful"], turn_seconds=10)
    cup.begin([ada])
    eventually(lambda: stack.worker.popen.poll() is not None)
    stack.worker.start()
    assert cup.until_over()["status"] == "finished"
    own_games = cup.games(player=ada.name)
    assert len(own_games) == cup.standings()[ada.name]["games"] == 6
    eventually(lambda: [each.json["type"] for each in bot.got].count("game_finished") >= 6)
    ends = {d["game"]["id"]: d["game"]["result"] for d in bot.wait_for(0) if d["game"]["result"]}
    assert ends.keys() == {game["game"] for game in own_games}
    assert "forfeit" not in [result["reason"] for result in ends.values()]
    assert [each.headers["webhook-id"] for each in bot.got].count(
        bot.got[4].headers["webhook-id"]
    ) == 2
    assert "s3cret" not in stack.worker.log + stack.server.log
