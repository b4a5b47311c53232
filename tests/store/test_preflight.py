"""A Redis that cannot serve, may lose moves, or refuses writes is named as such."""

import re
import subprocess
import sys
from unittest.mock import Mock

import pytest

from quatro.players.attempts import UNKEYED_ATTEMPT
from quatro.service import Service
from quatro.settings import SettingError, Settings
from quatro.store import connection, preflight, topology
from tests.support.api import Api, ok, refused
from tests.support.servers import (
    DURABLE,
    ROOT,
    Gunicorn,
    RedisServer,
    Worker,
    environment,
    eventually,
    free_port,
    quatro,
)
from tests.support.stacks import Stack
from tests.support.whole_service import everything_works, service_on

LEAST_ACL = re.search(
    r"ACL SETUSER quatro (.*?)```", (ROOT / "docs/reference/redis.md").read_text(), re.S
)


def user_on(redis, *changes):
    rules = LEAST_ACL[1].replace("\\", "").replace("'", "").replace("PASSWORD", "s3cret").split()
    redis.client.execute_command("ACL", "SETUSER", "quatro", "reset", *rules, *changes)
    return redis.url.replace("//", "//quatro:s3cret@")


@pytest.mark.slow
def test_the_documented_acl_is_enough(launch):
    redis = launch(RedisServer, *DURABLE, "--maxmemory", "100mb")
    everything_works(service_on(launch, user_on(redis)))
    assert [entry for entry in redis.client.acl_log() if entry["object"] != "client|setinfo"] == []


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("-publish", "PUBLISH"),
        ("resetchannels", "SUBSCRIBE"),
        ("-zrem", "ZREM"),
        ("-evalsha", "EVALSHA"),
    ],
)
def test_a_missing_right_is_named_at_the_start(launch, change, named):
    url = user_on(launch(RedisServer), change)
    runs = [quatro("worker", redis_url=url)]
    if change == "-publish":
        gunicorn = [sys.executable, "-m", "gunicorn", "-c", "python:quatro.server.config"]
        env = environment(redis_url=url, port=free_port(), workers=1)
        runs.append(subprocess.run(gunicorn, env=env, capture_output=True, text=True))
        runs.append(quatro("serve", port=0, redis_url=url))
        assert len(runs[-1].stderr.splitlines()) == 1
    for run in runs:
        assert (run.returncode != 0, named in run.stderr, "s3cret" in run.stderr) == (
            True,
            True,
            False,
        )


def test_a_move_is_answered_as_made_though_it_cannot_be_announced(launch):
    redis = launch(RedisServer)
    ada, _ = Api(launch(Gunicorn, user_on(redis)).url).position("R2 / Y5")
    redis.client.execute_command("ACL", "SETUSER", "quatro", "-publish")
    assert ada.play("R2 0")["version"] == 3


def test_rights_that_are_only_useful_get_a_warning(launch):
    redis = launch(RedisServer, "--maxmemory", "100mb")
    server = launch(Gunicorn, user_on(redis, "-info", "-config"))
    Api(server.url).create()
    assert "may not run INFO" in server.log and "may not run CONFIG GET" in server.log


def test_settings_that_can_lose_moves_get_a_warning(launch):
    log = launch(Worker, launch(RedisServer).url).log
    assert "appendonly is no" in log and "appendfsync is everysec" in log
    careful = (*DURABLE, "--appendfsync", "always")
    assert "can lose" not in launch(Worker, launch(RedisServer, *careful).url).log


@pytest.mark.parametrize("policy", ["allkeys-lru", "volatile-lru"])
def test_a_policy_that_evicts_is_refused_though_config_is_forbidden(launch, policy):
    redis = launch(RedisServer, "--maxmemory-policy", policy, "--rename-command", "CONFIG", "")
    run = quatro("worker", redis_url=redis.url)
    assert run.returncode != 0 and f"maxmemory-policy is {policy}" in run.stderr


def test_an_unexpected_answer_skips_only_its_own_check(launch):
    hidden = ("--rename-command", "CONFIG", "", "--rename-command", "ECHO", "CONFIG")
    redis = launch(RedisServer, *hidden)  # so CONFIG GET has the wrong number of arguments
    warnings = preflight.check(topology.connect(Settings(redis_url=redis.url)))
    assert ["appendonly is no" in warnings[0], "CONFIG GET" in warnings[1]] == [True, True]


def test_an_info_that_says_little_stops_no_game(own, monkeypatch):
    monkeypatch.setattr(connection, "parse_info", lambda _: {"maxmemory": "100"})
    stack = own(worker=False)
    stack.api.create()
    assert "how full" in preflight.check(stack.apps[0].extensions["quatro"].connection)[0]


@pytest.mark.parametrize("option", ["decode_responses=true", "protocol=3"])
def test_a_url_that_asks_for_other_replies_works_all_the_same(launch, option):
    redis = launch(RedisServer, *DURABLE, "--appendfsync", "always")
    service = Service(Settings(redis_url=f"{redis.url}?{option}"))
    assert preflight.check(service.connection) == []
    assert (
        service.players.identify(service.players.register("ada", UNKEYED_ATTEMPT).token).player
        == "ada"
    )


def test_waiting_for_replicas_needs_its_right(launch):
    run = quatro("worker", redis_url=user_on(launch(RedisServer), "-wait"), redis_replicas=1)
    assert run.returncode != 0 and "may not run WAIT" in run.stderr


def test_a_redis_with_a_replica_and_no_wait_is_refused_unless_the_setting_does_without(launch):
    primary = launch(RedisServer, "--rename-command", "WAIT", "")
    settings = Settings(redis_url=primary.url)
    preflight.check(topology.connect(settings))
    launch(RedisServer, "--replicaof", "127.0.0.1", primary.port)
    eventually(lambda: primary.client.info()["connected_slaves"])
    run = quatro("serve", port=0, redis_url=primary.url)
    assert run.returncode == 1 and re.search("WAIT.*QUATRO_REDIS_REPLICAS=0", run.stderr)
    with Stack(redis_url=primary.url, redis_replicas=0) as stack:
        assert stack.client().create().game["status"] == "waiting"


def test_a_command_that_the_host_has_removed_is_named(launch):
    redis = launch(RedisServer, "--rename-command", "ZRANK", "")
    with pytest.raises(SettingError, match="may not run ZRANK,"):
        preflight.check(topology.connect(Settings(redis_url=redis.url)))


def test_every_script_that_only_reads_runs_on_a_full_redis():
    """Redis 7.0.0 does not take one flag to imply the other."""
    firsts = [path.read_text().partition("\n")[0] for path in ROOT.glob("service/**/*.lua")]
    assert {line for line in firsts if "no-writes" in line} == {"#!lua flags=no-writes,allow-oom"}


def test_an_old_redis_is_named():
    with pytest.raises(SettingError, match=r"version 6\.2\.14, and Quatro needs 7\.0"):
        preflight.check(Mock(info=lambda _: [{"redis_version": "6.2.14"}]))


def refuse_snapshots(client):
    client.config_set("save", "3600 1")
    (folder := ROOT.joinpath(client.config_get("dir")["dir"], "dump.rdb")).mkdir()
    client.bgsave()
    return lambda: (folder.rmdir(), client.config_set("save", ""))


def setting(name, value):
    return lambda client: client.config_set(name, value) and (lambda: client.config_set(name, 0))


REFUSALS = {
    "OOM": setting("maxmemory", 1),
    "NOREPLICAS": setting("min-replicas-to-write", 1),
    "MISCONF": refuse_snapshots,
    "READONLY": lambda client: (
        client.replicaof("127.0.0.1", free_port()) and (lambda: client.replicaof("no", "one"))
    ),
}


def test_refused_writes_show_and_the_server_stays_in_rotation(own):
    stack = own(worker=False, real=True)
    api, server = stack.api, stack.server
    for count, (cause, harm) in enumerate(REFUSALS.items(), 1):
        ada, _ = api.position("R2 / Y5")
        assert api.metric("quatro_redis_writable") == 1
        mend = harm(stack.redis.client)
        eventually(lambda cause=cause: re.search(f'takes no writes.*"cause":"{cause}"', server.log))
        # A full Redis still takes the moves that room was set aside for.
        refused(api.post("/v1/games") if cause == "OOM" else ada.send("R2 0"), 503, "unavailable")
        assert (api.metric("quatro_redis_writable"), api.metric("quatro_redis_up")) == (0, 1)
        ok(api.get("/readyz"))
        mend()
        eventually(lambda count=count: server.log.count("takes writes again") == count)
        assert ada.play("R2 0")["version"] == 3
