"""One address cannot hold up another. How well is measured by `make bench ARGS=fairness`."""

import gzip
import json
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from http.client import HTTPResponse

import pytest

from benchmarks.floods import Targets, floods
from quatro.api.throttle import MAX_COSTLY_REQUESTS, AddressShare
from quatro.store import keys
from quatro.views import projection, replay
from quatro.views.projection import encode_json
from tests.support.api import Api, ok, refused
from tests.support.contract import spec
from tests.support.ladder import Player
from tests.support.servers import Gunicorn, eventually
from tests.support.stored import long_game, service_on


@pytest.fixture(scope="module")
def long(stack):
    return long_game(stack.redis)


def opened(server, path, source="127.0.0.2", times=1):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.bind((source, 0))
    connection.connect(("127.0.0.1", server.port))
    connection.sendall(f"GET {path} HTTP/1.1\r\nHost: x\r\n\r\n".encode() * times)
    return connection


def test_the_benchmark_floods_every_route():
    flooded = {name for flood in floods(Targets()).values() for name in flood.operations}
    assert flooded == {op["operationId"] for ops in spec()["paths"].values() for op in ops.values()}


@pytest.mark.slow
@pytest.mark.parametrize(
    "route", ["replay", "events", "stream", "review", "board.svg", "?version=1000"]
)
def test_others_go_before_an_addresss_queue_and_only_a_long_queue_is_refused(
    stack, launch, long, route
):
    server = launch(Gunicorn, stack.redis.url, rate_limit="on")
    heavy, other = Api(server.url, source="127.0.0.2"), Api(server.url, source="127.0.0.3")
    path = f"/v1/games/{long}/{route}"
    held = [opened(server, path) for _ in range(MAX_COSTLY_REQUESTS + 60)]
    eventually(lambda: '"rate_limited"' in server.log)

    ok(other.get(f"/v1/games/{long}/replay"))
    for api in (other, heavy):  # even that address's own moves
        assert api.position("R2 / Y5")[0].play("R2 0")["version"] == 3
    assert sum(unread_bytes(connection) > 2000 for connection in held) < MAX_COSTLY_REQUESTS / 2


def unread_bytes(connection):
    try:
        return len(connection.recv(4096, socket.MSG_PEEK | socket.MSG_DONTWAIT))
    except (BlockingIOError, ConnectionResetError):
        return 0


PACED = """
from gevent import monkey; monkey.patch_all()
import gevent, itertools
from quatro.settings import Settings
from quatro.api import concurrency, throttle
concurrency.monotonic = itertools.count(step=throttle.BURST_SECONDS / 2.5).__next__
shares, order = throttle.Throttle(Settings()), []
def ask(client):
    shares.share_for(client).pace()
    order.append(client)
heavy = [gevent.spawn(ask, "heavy") for _ in range(40)]
gevent.joinall([*heavy, gevent.spawn(ask, "light")])
print(order.index("light"), len(order))
"""


def test_a_burst_that_never_waits_is_broken_up():
    assert subprocess.check_output([sys.executable, "-c", PACED], text=True).split() == ["2", "41"]


def test_an_address_that_holds_every_wait_gives_one_up(own):
    stack = own(worker=False, max_waiters=5, real=True)
    other = Api(stack.server.url, source="127.0.0.3")
    ada, bo = other.position("R2 / Y5")
    held = []
    for _ in range(5):  # one at a time, or any of them could become the oldest
        held.append(opened(stack.server, f"{ada.path}/stream"))
        eventually(lambda: other.metric("quatro_waiters") == len(held))
    heavy = Api(stack.server.url, source="127.0.0.2")
    refused(heavy.get(ada.path, wait="turn"), 503, "unavailable")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(bo.get, wait="turn")
        held[0].settimeout(20)
        oldest = HTTPResponse(held[0])
        oldest.begin()
        assert oldest.status == 200
        eventually(lambda: not oldest.read1())  # its stream comes to a proper end
        ada.play("R2 0")
    assert waiting.result()["turn"] == 1


def test_an_address_cannot_take_every_connection(stack, launch):
    server = launch(Gunicorn, stack.redis.url, ["--worker-connections", "20"])
    held = [opened(server, "/healthz") for _ in range(20)]

    def is_answered(connection):
        try:
            return bool(connection.recv(1))
        except ConnectionResetError:
            return False

    assert sum(map(is_answered, held)) == 15
    ok(Api(server.url).get("/healthz"))


@pytest.mark.parametrize("stops", [pytest.param(False, marks=pytest.mark.slow), True])
def test_a_client_that_stops_reading_is_dropped(stack, launch, long, stops):
    server = launch(Gunicorn, stack.redis.url)
    stalled = opened(server, f"/v1/games/{long}/replay", times=20)
    sent = eventually(lambda: server.log.count("/replay"))
    while time.sleep(0.3) or sent < (sent := server.log.count("/replay")):
        continue  # until the buffers are full
    if stops:
        assert server.stop(signal.SIGTERM) == 0
        assert "graceful timeout" not in server.log
    else:
        eventually(lambda: stalled.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR), 60)
    assert '"level":"error"' not in server.log


def test_pieces_add_up_to_the_whole(stack, long):
    games = service_on(stack.redis).games
    game = games.get(long)
    log = games.read_log(game)
    for size in (1, 7, len(log)):
        stretches = [log[start : start + size] for start in range(0, len(log), size)]
        whole = replay.build_replay(game, log)
        assert json.loads(b"".join(replay.encode_replay(game, stretches))) == json.loads(
            encode_json(whole)
        )
    view = projection.game_view(game, 1)
    update = {"events": projection.event_views(log, 1), "game": view}
    assert json.loads(b"".join(replay.encode_update(view, stretches))) == json.loads(
        encode_json(update)
    )


@pytest.mark.parametrize("route", ["", "/events", "/replay"])
def test_a_finished_games_answers_have_an_etag_and_gzip(api, route):
    ada, bo = api.position("R2 B0 / Y5", "R0|R4|R5")
    path = ada.path + route
    assert "etag" not in api.get(path, ada.token).headers
    ada.play("R2 3")

    def get(token=ada.token, path=path, **headers):
        return api.request(
            "GET", path, token, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )

    packed, plain = get(accept_encoding="gzip"), get(accept_encoding="gzip;q=0")
    assert (packed.headers["content-encoding"], "content-encoding" in plain.headers) == (
        "gzip",
        False,
    )
    assert packed.content == plain.content
    assert int(packed.headers["content-length"]) < len(gzip.compress(plain.content)) * 1.5
    assert plain.headers["cache-control"] == "private, no-cache"
    tag = plain.headers["etag"]
    assert get(if_none_match=f'"other", {tag}').status_code == 304
    assert get(bo.token, if_none_match=tag).status_code == 200
    assert get(None, if_none_match=tag).status_code == 200
    refused(get(api.create().token, if_none_match=tag), 401, "unauthorized")
    if route == "/events":
        assert get(path=f"{path}?after=1", if_none_match=tag).status_code == 200
    ada.act("rematch")
    assert get(if_none_match=tag).status_code == 200


def test_a_page_of_my_games_reads_only_that_page(own):
    stack = own(worker=False)
    ada, client = Player(stack.api), stack.redis.client
    oldest = stack.api.create()
    made = [stack.api.create(ada.token) for _ in range(60)]
    stack.api.join(oldest.id, ada.token)
    client.config_resetstat()
    ada.games(limit=5)
    assert client.info("commandstats")["cmdstat_hmget"]["calls"] < 30

    index = keys.ladder("games", ada.name.lower())
    client.zadd(index, {keys.make_game_id(): 10**12 + n % 2 for n in range(300)})  # long gone
    seen, query = [], {"limit": 7}
    while query.get("cursor", True):
        page = ada.games(**query)
        seen += [game["id"] for game in page["items"]]
        query["cursor"] = page["next_cursor"]
    newest_first = sorted([*made, oldest], key=lambda s: (s.game["created_at"], s.id), reverse=True)
    assert seen == [seat.id for seat in newest_first]
    assert client.zcard(index) == 61


def test_joins_are_limited_by_address_and_game(own):
    stack = own(worker=False, rate_limit="on")
    restless, other = (stack.client(f"127.0.0.{n}") for n in (2, 3))
    host, seeker = other.create(players=3), Player(restless)
    for _ in range(30):
        ok(restless.join(host.id).act("leave"))
    assert "`rejoin`" in refused(restless.post(f"{host.path}/seats"), 429, "rate_limited")["detail"]
    assert host.get()["version"] == 61
    assert other.join(host.id).number == restless.join(other.create().id).number == 1

    Player(other).seek(players=3)
    for _ in range(30):
        seeker.seek(players=3), seeker.cancel()
    refused(restless.post("/v1/matchmaking", {"players": 3}, seeker.token), 429, "rate_limited")


def test_a_waiter_reads_while_its_address_has_used_up_its_connections():
    share = AddressShare(redis_connections=2)  # one for requests, and one for waiters
    with share.connection(), share.connection_for_waiter():
        assert isinstance(share.connection(), nullcontext)
    assert not isinstance(share.connection(), nullcontext)
