"""Redis Cluster and Sentinel, with passwords and TLS."""

import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
import redis

from quatro.store import keys
from quatro_sdk import Quatro
from tests.support import needs
from tests.support.api import Api, at_once, ok, refused
from tests.support.servers import Gunicorn, Process, RedisServer, Worker, eventually, free_port
from tests.support.topologies import Cluster, Watched
from tests.support.whole_service import assert_got_its_time_back, everything_works, service_on

PASSWORD = "p4ss"


@pytest.fixture
def tls(tmp_path):
    certificate, key = tmp_path / "redis.crt", tmp_path / "redis.key"
    request = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
    )
    command = [needs.program("openssl"), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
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


@pytest.mark.slow
def test_one_redis_with_a_password_and_tls(launch, tls):
    server = secure_redis(launch, tls)
    everything_works(service_on(launch, tls.url(server.tls_port)))
    plain = launch(RedisServer)
    for wrong, cause in (
        (tls.url(server.tls_port).replace(PASSWORD, "x"), "AuthenticationError"),
        (tls.url(server.tls_port).partition("?")[0], "TLS: self-signed certificate"),
        (tls.url(server.tls_port).replace("127.0.0.1", "localhost"), "TLS: Hostname mismatch"),
        (tls.url(plain.port), "TLS: "),
    ):
        gunicorn = launch(Gunicorn, wrong)
        refused(Api(gunicorn.url).get("/readyz"), 503, "unavailable")
        assert f'"cause":"{cause}' in gunicorn.log
    unchecked = tls.url(server.tls_port).partition("?")[0] + "?ssl_cert_reqs=none"
    ok(Api(launch(Gunicorn, unchecked).url).get("/readyz"))


def restore_from_a_backup(node):
    """With only its snapshot and its nodes.conf, as the manual says."""
    folder = Path(node.folder.name)
    backup = node.snapshot()
    node.kill()
    shutil.rmtree(folder / "appendonlydir")
    (folder / "dump.rdb").write_bytes(backup)
    node.command += ["--appendonly", "no"]
    node.start()


@pytest.mark.slow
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


@pytest.mark.slow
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
    settings["redis_replicas"] = 0  # the new master will have none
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


@pytest.mark.slow
def test_a_planned_failover_loses_nothing_and_wakes_every_waiter(launch):
    watched, done, made = Watched(launch), threading.Event(), []
    server = launch(Gunicorn, watched.url, **watched.settings)
    api = Api(server.url)
    ada, bo = api.position("R2 / Y5")

    def keep_creating():
        while not done.wait(0.005):
            if (answer := api.post("/v1/games")).status_code == 201:
                made.append(answer.json()["game"]["id"])

    with ThreadPoolExecutor(8) as pool:
        creators = [pool.submit(keep_creating) for _ in range(4)]
        waiting, old = pool.submit(bo.get, wait="turn", timeout=55), watched.master()
        failover = pool.submit(watched.fail_over)
        try:
            eventually(lambda: watched.master() is not old)
            eventually(lambda: watched.master().client.pubsub_channels(f"*{ada.id}"))
            assert old.client.info()["role"] == "master"  # it has not been told yet
            eventually(lambda: ada.send("R2 0").status_code == 200)
            assert waiting.result()["turn"] == 1
            failover.result()
        finally:
            done.set()
    assert [creator.result() for creator in creators] == [None] * 4
    assert len(made) > 100
    assert watched.master().client.exists(*map(keys.game, made)) == len(made)


@pytest.mark.slow
def test_a_shards_outage_is_not_charged_to_its_games(launch):
    cluster = Cluster(launch)
    launch(Worker, cluster.url, **cluster.settings)
    api = Api(launch(Gunicorn, cluster.url, **cluster.settings).url)
    ada, _ = api.position("R2 / Y5", turn_seconds=4)
    while (shard := cluster.node_of(keys.game(ada.id))) is cluster.node_of(keys.HEARTBEAT):
        ada, _ = api.position("R2 / Y5", turn_seconds=4)
    shard.kill()
    time.sleep(4)
    shard.start()
    assert_got_its_time_back(ada)
