"""Parses a Redis URL with redis-py, and refuses one that redis-py would misread.

No message quotes the URL, because any part of a misread one may be a piece of the password.
"""

import re
from typing import Any, NamedTuple
from urllib.parse import SplitResult, urlsplit

from redis.connection import Connection as TcpConnection
from redis.connection import parse_url
from redis.exceptions import RedisError

from quatro.settings import SettingError

_ENCODING_ADVICE = (
    "in a password, write # as %23, / as %2F, ? as %3F, & as %26, [ as %5B and ] as %5D"
)
_EXAMPLE = "it looks like redis://:password@host:6379/0, or starts with rediss:// or unix://"
_HOST_LIST = re.compile(r"[^/?#]*//(?:[^/?#]*@)?([^/?#]*)")


class RedisUrl(NamedTuple):
    """A parsed Redis URL."""

    options: dict[str, Any]  # These are redis-py's options for a connection to the first host.
    hosts: list[tuple[str, int]]


def parse(url: str, mode: str) -> RedisUrl:
    """Return a Redis URL's connection options and hosts, or raise SettingError if it is bad.

    Sentinels and a cluster's nodes are listed as in `redis://a:1,b:2/0`.
    """
    try:
        # urlsplit may refuse an IPv6 address in a list, so it is given one host at a time.
        host_list = match[1] if (match := _HOST_LIST.match(url)) else ""
        first_url = url.replace(host_list, host_list.partition(",")[0])
        parts = urlsplit(first_url)
        options = parse_url(first_url)  # type: ignore[no-untyped-call]
        default_port = 26379 if mode == "sentinel" else 6379
        host_parts = [urlsplit(f"//{host}") for host in host_list.split(",")]
        hosts = [(host.hostname or "", host.port or default_port) for host in host_parts]
    except ValueError:  # The error's own message may quote the URL.
        raise _url_error(f"{_EXAMPLE}; {_ENCODING_ADVICE}") from None
    is_socket = parts.scheme == "unix"
    if _password_is_cut_short(parts, host_list):
        raise _url_error(f"its password seems to be cut short; {_ENCODING_ADVICE}")
    if not _are_valid_options(options):
        raise _url_error(
            "after its ?, give only options of a redis-py connection, such as db, "
            f"or with rediss:// ssl_ca_certs; {_ENCODING_ADVICE}"
        )
    if is_socket and not options.get("path"):
        raise _url_error("give the socket's whole path, as in unix:///run/redis.sock")
    if not is_socket and not re.fullmatch(r"/?[0-9]*/?", parts.path):
        raise _url_error(
            f"its database must be a number, as in redis://host:6379/0; {_ENCODING_ADVICE}"
        )
    if mode == "standalone" and len(hosts) > 1:
        raise _url_error("give several hosts only when QUATRO_REDIS_MODE is sentinel or cluster")
    if mode != "standalone" and (is_socket or not all(host for host, _ in hosts)):
        raise _url_error(f"with QUATRO_REDIS_MODE={mode}, give hosts after redis:// or rediss://")
    if mode == "cluster" and options.get("db"):
        raise _url_error("a cluster has only database 0, so leave out the /NUMBER or db=NUMBER")
    return RedisUrl(options, hosts)


def _password_is_cut_short(parts: SplitResult, hosts: str) -> bool:
    """Return True if the URL's password seems to hold an unescaped #, / or ?.

    Such a character ends the host early, which strands the @ that should have ended the password.
    """
    names = [option.partition("=")[0] for option in parts.query.split("&")]
    # A socket's path may hold an @ of its own.
    is_socket_path = parts.scheme == "unix" and not hosts
    return "@" in "".join([parts.fragment, *names, "" if is_socket_path else parts.path])


def _are_valid_options(options: dict[str, Any]) -> bool:
    """Return True if redis-py accepts these connection options.

    Building a connection, without opening it, shows a mistake before the first request would.
    """
    rest = dict(options)
    try:
        rest.pop("connection_class", TcpConnection)(**rest)
    except (TypeError, ValueError, RedisError):
        return False
    return True


def _url_error(advice: str) -> SettingError:
    """Return the SettingError which says that the Redis URL is unusable, with this advice."""
    return SettingError(f"QUATRO_REDIS_URL (or --redis-url) cannot be used: {advice}")
