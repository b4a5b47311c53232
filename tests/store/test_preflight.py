"""A Redis that cannot serve, may lose moves, or refuses writes is named as such."""

import re
import subprocess
import sys
from unittest.mock import Mock

import pytest

from quatro.settings import SettingError, Settings
from quatro.store import preflight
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
from tests.support.whole_service import everything_works, service_on

LEAST_ACL = re.search(
    r"ACL SETUSER quatro (.*?)```", (ROOT / "docs/reference/redis.md").read_text(), re.S
)


def user_on(redis, *changes):
    rules = LEAST_ACL[1].replace("\\", "").replace("'", "").replace("PASSWORD", "s3cret").split()
    redis.client.execute_command("ACL", "SETUSER", "quatro", "reset", *rules, *changes)
    return redis.url.replace("//", "//quatro:s3cret@")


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
    careless = launch(RedisServer, "--maxmemory-policy", "allkeys-lru")
    log = launch(Worker, careless.url).log
    for part in ("appendonly is no", "appendfsync is everysec", "maxmemory-policy is allkeys-lru"):
        assert part in log
    careful = (*DURABLE, "--appendfsync", "always")
    assert "can lose" not in launch(Worker, launch(RedisServer, *careful).url).log


def test_an_old_redis_is_named():
    with pytest.raises(SettingError, match=r"version 6\.2\.14, and Quatro needs 7\.0"):
        preflight.check(Mock(info=lambda _: [{"redis_version": "6.2.14"}]), Settings())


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
        refused(ada.send("R2 0"), 503, "unavailable")
        assert (api.metric("quatro_redis_writable"), api.metric("quatro_redis_up")) == (0, 1)
        ok(api.get("/readyz"))
        mend()
        eventually(lambda count=count: server.log.count("takes writes again") == count)
        assert ada.play("R2 0")["version"] == 3
