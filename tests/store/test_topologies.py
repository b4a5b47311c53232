"""Redis Cluster and Sentinel, with passwords and TLS."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
import redis

from quatro_sdk import Quatro
from tests.support import needs
from tests.support.api import Api, at_once, new_key, ok, play_out, refused
from tests.support.ladder import Player
from tests.support.servers import Gunicorn, Process, RedisServer, Worker, eventually, free_port

PASSWORD = "p4ss"


@pytest.fixture
def tls(tmp_path):
    certificate, key = tmp_path / "redis.crt", tmp_path / "redis.key"
    subprocess.run(
        [
            *(needs.program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes"),
            *(
                "-subj",
                "/CN=redis",
                "-addext",
                "subjectAltName=IP:127.0.0.1",
                "-keyout",
                key,
                "-out",
                certificate,
            ),
        ],
        check=True,
        capture_output=True,
    )
    files = {
        "cert-file": certificate,
        "key-file": key,
        "ca-cert-file": certificate,
        "auth-clients": "no",
    }
    options = [part for name, value in files.items() for part in (f"--tls-{name}", value)]

    def url(*ports):
        hosts = ",".join(f"127.0.0.1:{port}" for port in ports)
        return f"rediss://:{PASSWORD}@{hosts}?ssl_ca_certs={certificate}"

    return SimpleNamespace(options=options, url=url)


def secure_redis(launch, tls, *options):
    """The service gets only the TLS port. The plain one is for this test's own client."""
    needs.program("redis-server")  # the embedded fallback may be built without TLS
    port = free_port()
    server = launch(RedisServer, "--tls-port", port, *tls.options, *options, password=PASSWORD)
    server.tls_port = port
    return server


def service_on(launch, url, **settings):
    settings = {"rate_limit": "on", **settings}
    launch(Worker, url, **settings)
    return Api(*(launch(Gunicorn, url, **settings).url for _ in range(2)))


def everything_works(api):
    seats = api.start(public=True, players=3, bots=["careful"])
    assert seats[0].id in [
        game["id"] for game in ok(api.get("/v1/games", status="playing"))["items"]
    ]
    with api.stream(seats[0].get()["stream_url"]) as updates:
        play_out(seats)
        assert [event for update in updates if update for event in update["events"]] == seats[
            0
        ].events()
    assert len({ok(seat.act("rematch"), 201)["game"]["id"] for seat in seats}) == 1
    key = new_key()
    assert api.post("/v1/games", key=key).json() == api.post("/v1/games", key=key).json()
    timed, _ = api.start(turn_seconds=1)
    assert ok(api.get(timed.path, wait="turn"))["result"]["reason"] == "forfeit"
    ada, bo = Player(api), Player(api)
    ada.seek()
    bo.seek().act("leave")
    eventually(lambda: ada.record()["wins"] == 1)
    assert "quatro_redis_up 1" in api.get("/metrics").text


def test_one_redis_with_a_password_and_tls(launch, tls):
    server = secure_redis(launch, tls)
    everything_works(service_on(launch, tls.url(server.tls_port)))
    for wrong in (
        tls.url(server.tls_port).replace(PASSWORD, "x"),
        tls.url(server.tls_port).partition("?")[0],
    ):
        refused(Api(launch(Gunicorn, wrong).url).get("/readyz"), 503, "unavailable")


def restore_from_a_backup(node):
    """With only its snapshot and its nodes.conf, as the manual says."""
    folder = Path(node.folder.name)
    backup = node.snapshot()
    node.kill()
    shutil.rmtree(folder / "appendonlydir")
    (folder / "dump.rdb").write_bytes(backup)
    node.command += ["--appendonly", "no"]
    node.start()


def test_a_three_node_cluster(launch, tls):
    buses = [free_port() for _ in range(3)]
    clustered = ("--cluster-enabled", "yes", "--tls-cluster", "yes", "--appendonly", "yes")
    nodes = [secure_redis(launch, tls, *clustered, "--cluster-port", bus) for bus in buses]
    for index, node in enumerate(nodes):
        node.client.execute_command(
            "CLUSTER", "ADDSLOTSRANGE", index * 5462, min(16383, index * 5462 + 5461)
        )
        node.client.execute_command("CLUSTER", "MEET", "127.0.0.1", nodes[0].tls_port, buses[0])

    def formed():
        return all(
            b"cluster_state:ok" in node.client.execute_command("CLUSTER", "INFO") for node in nodes
        )

    eventually(formed)
    api = service_on(launch, tls.url(*(node.tls_port for node in nodes)), redis_mode="cluster")
    everything_works(api)
    hosts = at_once(*[partial(api.create, public=True)] * 60)
    assert all(node.client.keys("*:game:*") for node in nodes)
    assert {
        game["id"] for game in ok(api.get("/v1/games", status="waiting", limit=100))["items"]
    } == {host.id for host in hosts}

    nodes[1].stop()
    assert {api.get(host.path).status_code for host in hosts} == {200, 503}
    nodes[1].start()
    eventually(lambda: formed() and all(api.get(host.path).is_success for host in hosts))
    everything_works(api)

    for node in nodes:
        restore_from_a_backup(node)
    eventually(lambda: formed() and all(api.get(host.path).is_success for host in hosts))


def test_a_sentinel_failover(launch, tls, tmp_path):
    replicating = ("--tls-replication", "yes", "--repl-diskless-sync-delay", 0)
    master = secure_redis(launch, tls, *replicating)
    replica = secure_redis(launch, tls, *replicating, "--replicaof", "127.0.0.1", master.tls_port)
    eventually(lambda: replica.client.info()["master_link_status"] == "up")
    port, plain = free_port(), free_port()
    (tmp_path / "sentinel.conf").write_text(
        f"sentinel monitor games 127.0.0.1 {master.tls_port} 1\n"
        f"sentinel auth-pass games {PASSWORD}\n"
        "sentinel down-after-milliseconds games 1500\nrequirepass watch\n"
    )
    where = ("--bind", "127.0.0.1", "--port", plain, "--tls-port", port, "--tls-replication", "yes")
    launch(
        Process, ["redis-server", tmp_path / "sentinel.conf", "--sentinel", *where, *tls.options]
    )

    def knows_the_replica():
        with suppress(redis.ConnectionError):
            replicas = redis.Redis(
                "127.0.0.1", plain, password="watch", protocol=2
            ).sentinel_slaves("games")
            return replicas and replicas[0]["master-link-status"] == "ok"

    eventually(knows_the_replica)
    settings = {"redis_mode": "sentinel", "sentinel_master": "games", "sentinel_password": "watch"}
    api = service_on(launch, tls.url(free_port(), port), **settings)  # the first Sentinel is down
    ada, bo = api.position("B0 / R2", "R0|R4|R5")
    ada.play("B0 6")
    eventually(lambda: replica.client.llen(f"quatro:{{{ada.id[:2]}}}:log:{ada.id}") == 3)
    with ThreadPoolExecutor() as pool:
        client = Quatro(api.url, retries=20)
        watched = pool.submit(list, client.games.stream(ada.id))
        master.kill()
        assert client.with_token(bo.token).moves.place(bo.id, "R2", 3).result.winners == [1]
    versions = [event.version for update in watched.result() for event in update.events]
    assert versions == [event["version"] for event in ada.events()]
    assert replica.client.info()["role"] == "master"
    everything_works(api)
