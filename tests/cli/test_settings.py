"""Redis URLs and sizes, as the settings read them."""

import inspect

import pytest
from redis import connection

from quatro.settings import SettingError, Settings
from quatro.store import topology, url
from tests.support.servers import quatro


def read(url, mode="standalone"):
    return Settings.from_env({"QUATRO_REDIS_URL": url, "QUATRO_REDIS_MODE": mode})


def refusal(url, mode="standalone"):
    with pytest.raises(SettingError, match=r"^QUATRO_REDIS_URL cannot be used") as caught:
        read(url, mode)
    assert not any(piece in str(caught.value) for piece in ("xyzzy", "plugh", "4711"))
    return str(caught.value)


@pytest.mark.parametrize("mark", "#/?")
@pytest.mark.parametrize("head", ["", "xyzzy", "4711", "xyzzy@xyzzy"])
@pytest.mark.parametrize("tail", ["", "plugh", "4711", "plugh=4711", "db=4711"])
def test_a_password_that_would_be_cut_short_is_refused(head, mark, tail):
    password = head + mark + tail
    assert "%23" in refusal(f"redis://:{password}@host:6379/0")
    assert "%23" in refusal(f"rediss://user:{password}@a:1,b:2?ssl_ca_certs=/ca", "cluster")
    refusal(f"unix://:{password}@/run/redis.sock")


@pytest.mark.parametrize(
    ("url", "mode", "advice"),
    [
        ("redis://a:1,b:2/1", "cluster", "only database 0"),
        ("redis://a:1,b:2/0?db=1", "cluster", "only database 0"),
        ("redis://host/xyzzy", "standalone", "database must be a number"),
        ("redis://host/1/2", "standalone", "database must be a number"),
        ("redis://host?db=-1", "sentinel", "database must be a number"),
        ("redis://host?xyzzy=1", "standalone", "unknown option"),
        ("redis://host?ssl_ca_certs=/ca", "standalone", "rediss://"),
        ("redis://host?password=xyzzy#plugh", "standalone", "%23"),
        ("redis://host?password=xyzzy&plugh", "standalone", "%26"),
        ("redis://:[xyzzy]@host", "standalone", "%5B"),
        ("redis://:xyzzy\N{ACCOUNT OF}@host", "standalone", "non-ASCII"),
        ("redis://user:xyzzy", "standalone", "port must be a number"),
        ("redis://a,b", "standalone", "several hosts"),
        ("unix://redis.sock", "standalone", "whole path"),
        ("unix:///redis.sock", "cluster", "give hosts"),
    ],
)
def test_other_urls_that_would_be_misread_are_refused(url, mode, advice):
    assert advice in refusal(url, mode)


@pytest.mark.parametrize(
    ("url", "mode"),
    [
        ("redis://", "standalone"),
        ("redis://host/", "standalone"),
        ("redis://host:6379/3/#a-note", "standalone"),
        ("redis://user:p@s:s,&@[::1]:6379/1", "standalone"),
        ("redis://:%23%2F%3F@host?db=2&socket_timeout=3&", "standalone"),
        ("redis://host?password=p@ss/w?rd&client_name=a@b", "standalone"),
        ("rediss://:pass@host:6380?ssl_ca_certs=/a@b/path&ssl_cert_reqs=none", "standalone"),
        ("unix:///run/redis@main/redis.sock?db=1", "standalone"),
        ("unix://:p@ss@/run/redis@main/redis.sock", "standalone"),
        ("redis://:pass@s1:26379,s2,s3:26379/1", "sentinel"),
        ("rediss://:p@ss@n1:6379,n2:6379/0?ssl_ca_certs=/a/path", "cluster"),
        ("redis://[::1]:1,[::1]:2?db=0", "cluster"),
    ],
)
def test_urls_that_work_are_kept(url, mode):
    settings = read(url, mode)
    assert settings.redis_url == url
    topology.connect(settings)  # opens no connection


@pytest.mark.parametrize(
    ("scheme", "kind"),
    [
        ("redis", connection.Connection),
        ("rediss", connection.SSLConnection),
        ("unix", connection.UnixDomainSocketConnection),
    ],
)
def test_the_listed_options_are_redis_pys(scheme, kind):
    taken = {name for base in kind.__mro__ for name in inspect.signature(base.__init__).parameters}
    assert taken & set(connection.URL_QUERY_ARGUMENT_PARSERS) <= url.OPTIONS[scheme] <= taken


def test_a_flag_is_judged_with_the_mode_in_the_variable():
    run = quatro("worker", "--redis-url", "redis://127.0.0.1:1,127.0.0.1:2/1", redis_mode="cluster")
    assert run.stderr.startswith("quatro: --redis-url cannot be used: a cluster has only")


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
