"""Defines every setting. Each is read from the variable `QUATRO_` plus its name in capitals."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any
from urllib.parse import urlsplit

MIN_APP_KEY_LENGTH = 32


class SettingError(Exception):
    """A setting cannot be used. The message names the setting."""


def _setting(default: Any, parse: Callable[[str], Any], secret: bool = False) -> Any:
    """Return a dataclass field with a default and a parser. A secret's value is never shown."""
    return field(default=default, repr=not secret, metadata={"parse": parse, "secret": secret})


def _number_parser(
    kind: type[int] | type[float], minimum: float, maximum: float
) -> Callable[[str], float]:
    """Return a parser that accepts a number of this type from `minimum` to `maximum`."""

    def parse(text: str) -> float:
        """Return the number in the text, or raise ValueError if it is malformed or out of range."""
        try:
            if minimum <= (value := kind(text)) <= maximum:
                return value
        except ValueError:
            pass
        raise ValueError(f"give a {'whole ' * (kind is int)}number from {minimum} to {maximum}")

    return parse


def _choice_parser(*choices: str) -> Callable[[str], str]:
    """Return a parser that accepts one of these words, in any letter case."""

    def parse(text: str) -> str:
        """Return the text in lower case, or raise ValueError if it is not one of the choices."""
        if text.lower() not in choices:
            raise ValueError(f"give one of {', '.join(choices)}")
        return text.lower()

    return parse


def _parse_switch(text: str) -> bool:
    """Parse on, off, true, false, 1 or 0 as a bool."""
    return _choice_parser("on", "off", "true", "false", "1", "0")(text) in ("on", "true", "1")


def _split_list(text: str) -> tuple[str, ...]:
    """Split a list whose items are separated by commas or spaces."""
    return tuple(text.replace(",", " ").split())


def _parse_origins(text: str) -> tuple[str, ...]:
    """Parse a list of CORS origins, in which `*` and `none` are also allowed."""
    origins = tuple(origin.lower().rstrip("/") for origin in _split_list(text))
    for origin in origins:
        parts = urlsplit(origin)
        if origin not in ("*", "none") and (not parts.scheme or not parts.netloc or parts.path):
            raise ValueError("give *, none, or origins such as https://play.example.org")
    return origins


def _parse_networks(text: str) -> tuple[IPv4Network | IPv6Network, ...]:
    """Parse a list of IP addresses and networks."""
    return tuple(ip_network(item, strict=False) for item in _split_list(text))


def _parse_app_key(text: str) -> str:
    """Return an app's key, after checking that it is long enough and fits in a header."""
    if len(text) < MIN_APP_KEY_LENGTH or not re.fullmatch(r"(?![\"'<])[!-~]+", text):
        raise ValueError(
            f"give {MIN_APP_KEY_LENGTH} or more ASCII characters, with no spaces or quotes, "
            "such as those of `openssl rand -hex 32`"
        )
    return text


def _parse_size(text: str) -> int:
    """Parse a size such as `512mb` as bytes. It must be at least 1 MB, or 0 for no limit."""
    if found := re.fullmatch(r"([0-9]{1,18}(?:\.[0-9]+)?) ?(?:([kmgt])i?)?b?", text.lower()):
        number = float(found[1])
        size = int(number * 1024 ** " kmgt".index(found[2] or " "))
        if number == 0 or 2**20 <= size <= 2**60:  # A bare 512 was surely not meant as bytes.
            return size
    raise ValueError("give a size of 1mb or more, such as 512mb or 2gb, or 0 for no limit")


@dataclass(frozen=True)
class Settings:
    """The service's configuration, with the default and the parser of each setting."""

    redis_url: str = _setting("", str, secret=True)  # store/url.py checks this.
    redis_mode: str = _setting("standalone", _choice_parser("standalone", "sentinel", "cluster"))
    redis_connections: int = _setting(16, _number_parser(int, 2, 1000))
    # With None, the Redis mode decides how many replicas to wait for.
    redis_replicas: int | None = _setting(None, _number_parser(int, 0, 16))
    # With None, `quatro serve` picks the limit.
    redis_memory: int | None = _setting(None, _parse_size)
    sentinel_master: str = _setting("quatro", str)
    sentinel_password: str = _setting("", str, secret=True)

    host: str = _setting("127.0.0.1", str)
    port: int = _setting(8000, _number_parser(int, 0, 65535))
    workers: int = _setting(2, _number_parser(int, 1, 256))
    thinkers: int = _setting(1, _number_parser(int, 0, 256))
    data_dir: str = _setting("", str)
    log_level: str = _setting("info", _choice_parser("debug", "info", "warning", "error"))

    max_waiters: int = _setting(5000, _number_parser(int, 0, 1_000_000))
    heartbeat_seconds: float = _setting(15.0, _number_parser(float, 0.1, 15))
    keep_days: float = _setting(30.0, _number_parser(float, 0, 36_500))
    abandon_seconds: float = _setting(600.0, _number_parser(float, 1, 604_800))
    seek_seconds: float = _setting(60.0, _number_parser(float, 1, 3600))

    registration: str = _setting("open", _choice_parser("open", "closed"))
    registration_code: str = _setting("", str, secret=True)
    app_key: str = _setting("", _parse_app_key, secret=True)

    cors_origins: tuple[str, ...] = _setting(("*",), _parse_origins)
    rate_limit: bool = _setting(True, _parse_switch)
    rate_limit_factor: float = _setting(1.0, _number_parser(float, 0.0001, 1000))
    webhook_networks: tuple[IPv4Network | IPv6Network, ...] = _setting((), _parse_networks)
    trusted_proxies: tuple[IPv4Network | IPv6Network, ...] = _setting((), _parse_networks)

    @staticmethod
    def from_env(
        environ: Mapping[str, str] = os.environ, flags: Mapping[str, str] | None = None
    ) -> Settings:
        """Read the settings from environment variables. Raise SettingError for a bad value.

        `flags` maps a variable to the flag that set it, so that an error names what was typed.
        """
        values = {}
        for setting in fields(Settings):
            variable = f"QUATRO_{setting.name.upper()}"
            if setting.name in ("redis_url", "port") and not environ.get(variable):
                variable = setting.name.upper()  # Hosting platforms set REDIS_URL and PORT.
            source = (flags or {}).get(variable, variable)
            if text := environ.get(variable, "").strip():
                try:
                    values[setting.name] = setting.metadata["parse"](text)
                except ValueError as error:
                    shown = "" if setting.metadata["secret"] else f"={text!r}"
                    raise SettingError(f"{source}{shown} cannot be used: {error}") from None
        return Settings(**values)
