"""Reading a Redis URL with redis-py, and refusing one that it would misread.

No message quotes the URL: in a misread one, any part may be a piece of the password.
"""

import re
from typing import Any, NamedTuple
from urllib.parse import SplitResult, urlsplit

from redis.connection import Connection as TcpConnection
from redis.connection import parse_url
from redis.exceptions import RedisError

from quatro.settings import SettingError

_ENCODE = "in a password, write # as %23, / as %2F, ? as %3F, & as %26, [ as %5B and ] as %5D"
_EXAMPLE = "it looks like redis://:password@host:6379/0, or starts with rediss:// or unix://"


class RedisUrl(NamedTuple):
    options: dict[str, Any]  # for a connection to its first host
    hosts: list[tuple[str, int]]


def parse(url: str, mode: str) -> RedisUrl:
    """Sentinels and a cluster's nodes are listed as in `redis://a:1,b:2/0`."""
    try:
        parts = urlsplit(url)
        listed = parts.netloc.rpartition("@")[2]
        options = parse_url(url.replace(listed, listed.partition(",")[0]))  # type: ignore[no-untyped-call]
        usual_port = 26379 if mode == "sentinel" else 6379
        each = [urlsplit(f"//{host}") for host in listed.split(",")]
        hosts = [(host.hostname or "", host.port or usual_port) for host in each]
    except ValueError:  # its message may quote the URL
        raise _refusal(f"{_EXAMPLE}; {_ENCODE}") from None
    is_socket = parts.scheme == "unix"
    if _password_is_cut_short(parts, listed):
        raise _refusal(f"its password seems to be cut short; {_ENCODE}")
    if not _are_usable(options):
        raise _refusal(
            "after its ?, give only options of a redis-py connection, such as db, "
            f"or with rediss:// ssl_ca_certs; {_ENCODE}"
        )
    if is_socket and not options.get("path"):
        raise _refusal("give the socket's whole path, as in unix:///run/redis.sock")
    if not is_socket and not re.fullmatch(r"/?[0-9]*/?", parts.path):
        raise _refusal(f"its database must be a number, as in redis://host:6379/0; {_ENCODE}")
    if mode == "standalone" and len(hosts) > 1:
        raise _refusal("give several hosts only when QUATRO_REDIS_MODE is sentinel or cluster")
    if mode != "standalone" and (is_socket or not all(host for host, _ in hosts)):
        raise _refusal(f"with QUATRO_REDIS_MODE={mode}, give hosts after redis:// or rediss://")
    if mode == "cluster" and options.get("db"):
        raise _refusal("a cluster has only database 0, so leave out the /NUMBER or db=NUMBER")
    return RedisUrl(options, hosts)


def _password_is_cut_short(parts: SplitResult, hosts: str) -> bool:
    """A #, / or ? ends the host, which strands the @ that should have ended the password."""
    names = [option.partition("=")[0] for option in parts.query.split("&")]
    is_socket_path = parts.scheme == "unix" and not hosts  # which may hold an @ of its own
    return "@" in "".join([parts.fragment, *names, "" if is_socket_path else parts.path])


def _are_usable(options: dict[str, Any]) -> bool:
    """A connection that is never opened shows it now, and not at the first request."""
    rest = dict(options)
    try:
        rest.pop("connection_class", TcpConnection)(**rest)
    except (TypeError, ValueError, RedisError):
        return False
    return True


def _refusal(advice: str) -> SettingError:
    return SettingError(f"QUATRO_REDIS_URL (or --redis-url) cannot be used: {advice}")
