"""Redis URLs and sizes, as the settings read them."""

import subprocess
import sys

import pytest

from quatro.settings import SettingError, Settings
from quatro.store import topology, url
from tests.support.servers import environment


@pytest.mark.parametrize(
    ("text", "mode", "advice"),
    [
        ("redis://:4711#xyzzy@host", "standalone", "%23"),
        ("redis://:4711/xyzzy@host", "standalone", "%2F"),
        ("redis://:4711?xyzzy@host", "standalone", "%3F"),
        ("redis://:4711?xyzzy=1@host", "standalone", "%3F"),
        ("redis://:[xyzzy]@host", "standalone", "%5B"),
        ("unix://:4711/xyzzy@/run/redis.sock", "standalone", "%2F"),
        ("http://:xyzzy@host", "standalone", "looks like redis://"),
        ("redis://host/xyzzy", "standalone", "database must be a number"),
        ("redis://host?ssl_ca_certs=/ca", "standalone", "rediss://"),
        ("redis://a:1,b:2/1", "cluster", "only database 0"),
        ("redis://a,b", "standalone", "several hosts"),
        ("unix://redis.sock", "standalone", "whole path"),
        ("unix:///redis.sock", "cluster", "give hosts"),
    ],
)
def test_a_url_that_would_be_misread_is_refused_and_not_quoted(text, mode, advice):
    with pytest.raises(SettingError, match=r"^QUATRO_REDIS_URL.*cannot be used") as caught:
        topology.connect(Settings(redis_url=text, redis_mode=mode))
    assert advice in str(caught.value)
    assert "xyzzy" not in str(caught.value) and "4711" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("redis://user:p@s:s,&@[::1]:1/2", {"password": "p@s:s,&", "host": "::1", "db": 2}),
        ("redis://:%23%2F%3F@host?db=2", {"password": "#/?", "db": 2}),
        ("redis://host?password=p@ss/w?rd", {"password": "p@ss/w?rd"}),
        ("rediss://host?ssl_ca_certs=/a@b/path", {"ssl_ca_certs": "/a@b/path"}),
        ("unix://:p@ss@/run/a@b/redis.sock", {"password": "p@ss", "path": "/run/a@b/redis.sock"}),
    ],
)
def test_urls_that_work_are_kept(text, options):
    assert options.items() <= url.parse(text, "standalone").options.items()


def test_several_hosts_share_the_rest_of_the_url():
    options, hosts = url.parse("redis://:pass@s1:1,s2,[::1]:3/1", "sentinel")
    assert hosts == [("s1", 1), ("s2", 26379), ("::1", 3)]
    assert (options["password"], options["db"]) == ("pass", 1)


def test_gunicorns_arbiter_does_not_import_redis_before_gevent_patches():
    check = "import sys, quatro.server.config; sys.exit('redis' in sys.modules)"
    env = environment(redis_url="redis://127.0.0.1:1")
    assert subprocess.run([sys.executable, "-c", check], env=env).returncode == 0


@pytest.mark.parametrize(
    ("text", "size"),
    [("", None), ("0", 0), ("512mb", 2**29), ("2GB", 2**31), ("1.5 GiB", 3 * 2**29)],
)
def test_sizes(text, size):
    assert Settings.from_env({"QUATRO_REDIS_MEMORY": text}).redis_memory == size


@pytest.mark.parametrize("text", ["512", "-1gb", "lots", "0.1b", "1e9", "99999999999tb"])
def test_what_is_no_size(text):
    with pytest.raises(SettingError, match=r"QUATRO_REDIS_MEMORY.*such as 512mb"):
        Settings.from_env({"QUATRO_REDIS_MEMORY": text})
