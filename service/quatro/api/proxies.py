"""What our own proxies say about a request: its client's address, and our own URL."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import NamedTuple
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.proxy_fix import ProxyFix

from quatro.players.credentials import digest
from quatro.settings import SettingError

MOST_HOPS = 10
MOST_ADDRESS = 60  # characters

# Some gateways add the client's port, or brackets.
_WITH_PORT = re.compile(r"\[([^\]]+)\](?::[0-9]+)?|([0-9.]+):[0-9]+")
# It ends up in headers, pages and shell commands, and must not read as another host.
_PREFIX = re.compile(r"(/[\w~-][\w.~-]{0,99}){0,10}", re.ASCII)


class Hop(NamedTuple):
    client: str  # a hash of its address
    is_trusted_proxy: bool


class Proxies:
    def __init__(self, networks: Sequence[IPv4Network | IPv6Network]) -> None:
        self._networks = networks
        self._hop = lru_cache(maxsize=4096)(self._parse)  # it keeps nothing but addresses

    def peer(self, address: str) -> Hop:
        try:
            return self._hop(address)
        except ValueError:
            return self._hop("127.0.0.1")  # a unix socket has no address

    def client_id_for(self, peer: str, forwarded_for: str) -> str:
        """The nearest that is not one of our own proxies."""
        hop, earlier = self.peer(peer), forwarded_for.split(",")[-MOST_HOPS:]
        while hop.is_trusted_proxy and earlier:
            try:
                hop = self._hop(earlier.pop().strip(' \t"')[:MOST_ADDRESS])
            except ValueError:
                break
        return hop.client

    def _parse(self, text: str) -> Hop:
        with_port = _WITH_PORT.fullmatch(text)
        address = ip_address(with_port[1] or with_port[2] if with_port else text)
        address = getattr(address, "ipv4_mapped", None) or address
        # One household has a whole /64.
        owner = ip_network((address.packed, 64), strict=False) if address.version == 6 else address
        is_ours = any(address in network for network in self._networks)
        return Hop(digest("client", str(owner), size=9), is_ours)


class PublicUrl:
    """Middleware for the scheme and the path that clients use. A proxy may take that path off."""

    def __init__(self, app: WSGIApplication, proxies: Proxies) -> None:
        self._app = app
        self._proxies = proxies
        self._behind_proxy = ProxyFix(self._mount, x_for=0, x_proto=1, x_prefix=1)
        self._configured = os.environ.get("SCRIPT_NAME", "").rstrip("/")
        if not _PREFIX.fullmatch(self._configured):
            raise SettingError("SCRIPT_NAME cannot be used: give a plain path, such as /quatro")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_ours = self._proxies.peer(environ.get("REMOTE_ADDR", "")).is_trusted_proxy
        return (self._behind_proxy if is_ours else self._mount)(environ, start_response)

    def _mount(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if prefix := (environ.get("SCRIPT_NAME") or self._configured).rstrip("/"):
            environ["SCRIPT_NAME"] = prefix = prefix if _PREFIX.fullmatch(prefix) else ""
            if prefix != "/v1" and f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
                environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix) or "/"
        return self._app(environ, start_response)
