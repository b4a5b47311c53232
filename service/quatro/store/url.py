"""Refuses a Redis URL that redis-py would misread.

No message quotes the URL: in a misread one, any part may be a piece of the password.
"""

import re
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

# Listed, because gunicorn reads the settings before gevent's patches, too early to import redis.
_COMMON_OPTIONS = {
    "db",
    "username",
    "password",
    "client_name",
    "lib_name",
    "lib_version",
    "protocol",
    "encoding",
    "encoding_errors",
    "decode_responses",
    "legacy_responses",
    "socket_timeout",
    "socket_connect_timeout",
    "socket_read_size",
    "health_check_interval",
    "retry_on_timeout",
    "retry_on_error",
}
_TCP_OPTIONS = {"host", "port", "socket_keepalive"}
_TLS_OPTIONS = {
    "ssl_ca_certs",
    "ssl_ca_data",
    "ssl_ca_path",
    "ssl_cert_reqs",
    "ssl_check_hostname",
    "ssl_certfile",
    "ssl_keyfile",
    "ssl_password",
    "ssl_min_version",
    "ssl_ciphers",
    "ssl_include_verify_flags",
    "ssl_exclude_verify_flags",
    "ssl_validate_ocsp",
    "ssl_validate_ocsp_stapled",
    "ssl_ocsp_expected_cert",
}
OPTIONS = {
    "redis": _COMMON_OPTIONS | _TCP_OPTIONS,
    "rediss": _COMMON_OPTIONS | _TCP_OPTIONS | _TLS_OPTIONS,
    "unix": _COMMON_OPTIONS | {"path"},
}

_ENCODE = "in a password, write # as %23, / as %2F, ? as %3F, & as %26, [ as %5B and ] as %5D"


def check(url: str, mode: str) -> None:
    """Raises a ValueError that says how to write it."""
    if not url.startswith(("redis://", "rediss://", "unix://")):
        raise ValueError("it must start with redis://, rediss:// or unix://")
    try:
        parts = urlsplit(url)
    except ValueError:  # its message quotes the URL
        raise ValueError(f"its host cannot be read; {_ENCODE}, and encode non-ASCII too") from None
    if _password_is_cut_short(parts):
        raise ValueError(f"its password seems to be cut short; {_ENCODE}")
    _check_options(parts)
    if parts.scheme == "unix":
        _check_socket(parts, mode)
    else:
        _check_hosts(parts, mode)
    if _database(parts) != 0 and mode == "cluster":
        raise ValueError("a cluster has only database 0, so leave out the /NUMBER or db=NUMBER")


def _hosts(parts: SplitResult) -> str:
    return parts.netloc.rpartition("@")[2]


def _password_is_cut_short(parts: SplitResult) -> bool:
    """A #, / or ? ends the host, which strands the @ that should have ended the password."""
    # A socket's path may hold an @ of its own, and so may the value of a real option.
    may_be_cut = parts.scheme != "unix" or (":" in parts.netloc and bool(_hosts(parts)))
    if "@" in parts.fragment or ("@" in parts.path and may_be_cut):
        return True
    after_password = False
    for name, value in parse_qsl(parts.query, keep_blank_values=True):
        if name not in OPTIONS[parts.scheme] and ("@" in name + value or after_password):
            return True
        after_password = name in ("password", "ssl_password")
    return after_password and bool(parts.fragment)


def _check_options(parts: SplitResult) -> None:
    unknown = dict(parse_qsl(parts.query)).keys() - OPTIONS[parts.scheme]
    if unknown & _TLS_OPTIONS:
        raise ValueError("its ssl_ options need a URL that starts with rediss://")
    if unknown:
        raise ValueError(
            "it has an unknown option after its ?; give only those of a redis-py connection, "
            "such as db, socket_timeout or ssl_ca_certs"
        )


def _check_socket(parts: SplitResult, mode: str) -> None:
    if mode != "standalone":
        raise ValueError(f"with QUATRO_REDIS_MODE={mode}, give hosts after redis:// or rediss://")
    if not parts.path and "path" not in dict(parse_qsl(parts.query)):
        raise ValueError("give the socket's whole path, as in unix:///run/redis.sock")


def _check_hosts(parts: SplitResult, mode: str) -> None:
    hosts = _hosts(parts).split(",")
    try:
        for host in hosts:
            _ = urlsplit(f"//{host}").port
    except ValueError:
        raise ValueError(
            f"a port must be a number, as in redis://:password@host:6379; {_ENCODE}"
        ) from None
    if len(hosts) > 1 and mode == "standalone":
        raise ValueError("give several hosts only when QUATRO_REDIS_MODE is sentinel or cluster")


def _database(parts: SplitResult) -> int:
    in_path = "" if parts.scheme == "unix" else unquote(parts.path).strip("/")
    in_query = [value for name, value in parse_qsl(parts.query) if name == "db"]
    numbers = [*in_query, in_path or "0"]  # the first one counts
    if not all(re.fullmatch(r"\s*\+?[0-9]{1,10}\s*", number) for number in numbers):
        raise ValueError(f"its database must be a number, as in redis://host:6379/0; {_ENCODE}")
    return int(numbers[0])
