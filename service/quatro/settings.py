"""Every setting. Each is read from the variable `QUATRO_` plus its name in capitals."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any
from urllib.parse import urlsplit


class SettingError(Exception):
    """A setting that cannot be used. The message names it."""


def _setting(default: Any, parse: Callable[[str], Any], secret: bool = False) -> Any:
    return field(default=default, repr=not secret, metadata={"parse": parse, "secret": secret})


def _number(kind: type[int] | type[float], least: float, most: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if least <= (value := kind(text)) <= most:
                return value
        except ValueError:
            pass
        raise ValueError(f"give a {'whole ' * (kind is int)}number from {least} to {most}")

    return parse


def _one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"give one of {', '.join(choices)}")
        return text.lower()

    return parse


def _switch(text: str) -> bool:
    return _one_of("on", "off", "true", "false", "1", "0")(text) in ("on", "true", "1")


def _items(text: str) -> tuple[str, ...]:
    return tuple(text.replace(",", " ").split())


def _origins(text: str) -> tuple[str, ...]:
    origins = tuple(origin.lower().rstrip("/") for origin in _items(text))
    for origin in origins:
        parts = urlsplit(origin)
        if origin not in ("*", "none") and (not parts.scheme or not parts.netloc or parts.path):
            raise ValueError("give *, none, or origins such as https://play.example.org")
    return origins


def _networks(text: str) -> tuple[IPv4Network | IPv6Network, ...]:
    return tuple(ip_network(item, strict=False) for item in _items(text))


def _size(text: str) -> int:
    if found := re.fullmatch(r"([0-9]{1,18}(?:\.[0-9]+)?) ?(?:([kmgt])i?)?b?", text.lower()):
        number = float(found[1])
        size = int(number * 1024 ** " kmgt".index(found[2] or " "))
        if number == 0 or 2**20 <= size <= 2**60:  # a bare 512 was not meant as bytes
            return size
    raise ValueError("give a size of 1mb or more, such as 512mb or 2gb, or 0 for no limit")


@dataclass(frozen=True)
class Settings:
    redis_url: str = _setting("", str, secret=True)  # the store checks it
    redis_mode: str = _setting("standalone", _one_of("standalone", "sentinel", "cluster"))
    redis_connections: int = _setting(16, _number(int, 2, 1000))
    redis_replicas: int | None = _setting(None, _number(int, 0, 16))  # None leaves it to the mode
    redis_memory: int | None = _setting(None, _size)  # None leaves it to `quatro serve`
    sentinel_master: str = _setting("quatro", str)
    sentinel_password: str = _setting("", str, secret=True)

    host: str = _setting("127.0.0.1", str)
    port: int = _setting(8000, _number(int, 0, 65535))
    workers: int = _setting(2, _number(int, 1, 256))
    thinkers: int = _setting(1, _number(int, 0, 256))
    data_dir: str = _setting("", str)
    log_level: str = _setting("info", _one_of("debug", "info", "warning", "error"))

    max_waiters: int = _setting(5000, _number(int, 0, 1_000_000))
    heartbeat_seconds: float = _setting(15.0, _number(float, 0.1, 15))
    keep_days: float = _setting(30.0, _number(float, 0, 36_500))
    abandon_seconds: float = _setting(600.0, _number(float, 1, 604_800))
    seek_seconds: float = _setting(60.0, _number(float, 1, 3600))

    registration: str = _setting("open", _one_of("open", "closed"))
    registration_code: str = _setting("", str, secret=True)

    cors_origins: tuple[str, ...] = _setting(("*",), _origins)
    rate_limit: bool = _setting(True, _switch)
    rate_limit_factor: float = _setting(1.0, _number(float, 0.0001, 1000))
    webhook_networks: tuple[IPv4Network | IPv6Network, ...] = _setting((), _networks)
    trusted_proxies: tuple[IPv4Network | IPv6Network, ...] = _setting((), _networks)

    @staticmethod
    def from_env(
        environ: Mapping[str, str] = os.environ, flags: Mapping[str, str] | None = None
    ) -> Settings:
        """`flags` has the flag that set a variable, so that a refusal names what was typed."""
        values = {}
        for setting in fields(Settings):
            variable = f"QUATRO_{setting.name.upper()}"
            if setting.name in ("redis_url", "port") and not environ.get(variable):
                variable = setting.name.upper()  # as hosting platforms set them
            source = (flags or {}).get(variable, variable)
            if text := environ.get(variable, "").strip():
                try:
                    values[setting.name] = setting.metadata["parse"](text)
                except ValueError as error:
                    shown = "" if setting.metadata["secret"] else f"={text!r}"
                    raise SettingError(f"{source}{shown} cannot be used: {error}") from None
        return Settings(**values)
