"""Which proxy, if any, the environment names for the service.

httpx2 would choose one too, but it proxies loopback, and fails on variables that do not apply.
"""

import importlib.util
import ipaddress
import os
import re
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.request import getproxies

import httpx2

from quatro_sdk._address import port_of
from quatro_sdk.errors import QuatroError


class _UnusableProxy(QuatroError, ValueError):
    """Also a ValueError, as every other bad setting of a new client is."""


@dataclass(frozen=True)
class Proxy:
    url: httpx2.URL = field(repr=False)
    variable: str

    def __str__(self) -> str:
        return f"the proxy {self.url.netloc.decode()} (from {self.variable})"


def proxy_for(url: httpx2.URL) -> Proxy | None:
    if _is_loopback(url.host):
        return None
    settings = getproxies()
    if any(_exempts(entry.strip().lower(), url) for entry in settings.get("no", "").split(",")):
        return None
    for scheme in (url.scheme, "all"):
        if value := settings.get(scheme):
            return _usable(value.strip(), _variable(scheme, value), url.host)
    return None


def _is_loopback(host: str) -> bool:
    host = host.lower().removesuffix(".")
    if host == "localhost" or host.endswith(".localhost"):
        return True
    with suppress(OSError, ValueError):  # short forms, such as 127.1
        host = socket.inet_ntoa(socket.inet_aton(host))
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _exempts(entry: str, url: httpx2.URL) -> bool:
    """Whether one entry of NO_PROXY covers the URL."""
    if entry == "*":
        return True
    scheme, _, place = entry.rpartition("://")
    if scheme not in ("", "all", url.scheme):
        return False
    if scheme and place in ("", "*"):
        return True
    name = place.rstrip("/")
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):([0-9]+)", name):
        name = with_port[1]
        if int(with_port[2]) != port_of(url):
            return False
    with suppress(ValueError):
        network = ipaddress.ip_network(re.sub(r"[\[\]]", "", name), strict=False)
        return ipaddress.ip_address(url.host) in network
    name = name.removeprefix("*")
    subdomains = name if name.startswith(".") else f".{name}"
    hosts = (url.host, url.raw_host.decode())
    return bool(name) and any(host == name or host.endswith(subdomains) for host in hosts)


def _variable(scheme: str, value: str) -> str:
    names = (name for name in os.environ if name.lower() == f"{scheme}_proxy")
    return next((name for name in names if os.environ[name] == value), "the system's settings")


def _usable(value: str, variable: str, host: str) -> Proxy:
    # No message quotes the value, because any part of a malformed one may be the password.
    url = _parsed(value if "://" in value else f"http://{value}")
    if url is None:
        fault = (
            "is not a URL. Write it as http://USER:PASSWORD@HOST:PORT, "
            "with any / ? # or @ in the password percent-encoded"
        )
    elif url.scheme not in ("http", "https", "socks5", "socks5h"):
        fault = "is of an unknown kind. Begin it with http://, https://, socks5:// or socks5h://"
    elif url.scheme.startswith("socks") and importlib.util.find_spec("socksio") is None:
        fault = "is a SOCKS proxy, which needs a package. Run `pip install 'httpx2[socks]'`"
    else:
        return Proxy(url, variable)
    raise _UnusableProxy(
        "unusable_proxy", f"The proxy in {variable} {fault}, or add {host} to NO_PROXY"
    )


def _parsed(value: str) -> httpx2.URL | None:
    if re.search(r"[/?#].*@", value.partition("://")[2]):  # the password would pass for a port
        return None
    try:
        url = httpx2.URL(value)
        return url if url.host and 0 < port_of(url) < 65536 else None
    except (httpx2.InvalidURL, ValueError):
        return None
