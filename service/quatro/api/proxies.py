"""Work out a request's real client and our public URL, from what trusted proxies say."""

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

MAX_HOPS = 10
MAX_ADDRESS_LENGTH = 60

# Some gateways add the client's port, or brackets.
_WITH_PORT = re.compile(r"\[([^\]]+)\](?::[0-9]+)?|([0-9.]+):[0-9]+")
# A path prefix ends up in headers, pages and shell commands, and must not read as another host.
_PREFIX = re.compile(r"(/[\w~-][\w.~-]{0,99}){0,10}", re.ASCII)


class Hop(NamedTuple):
    """One address on a request's way here: the client's own, or a proxy's."""

    client: str  # This is a hash of the address, or of its /64 network for IPv6.
    is_trusted_proxy: bool


class Proxies:
    """The trusted proxies' networks, by which a request's real client is found."""

    def __init__(self, networks: Sequence[IPv4Network | IPv6Network]) -> None:
        """Trust the proxies whose addresses are in these networks."""
        self._networks = networks
        # Text that is no address raises, so the cache keeps nothing but addresses.
        self._cached_hop = lru_cache(maxsize=4096)(self._parse_hop)

    def peer(self, address: str) -> Hop:
        """Return the Hop for the address at the other end of a connection."""
        try:
            return self._cached_hop(address)
        except ValueError:
            return self._cached_hop("127.0.0.1")  # A unix socket has no address.

    def client_id_for(self, peer: str, forwarded_for: str) -> str:
        """Return the hashed address of a request's client, looking past our trusted proxies.

        The client is the nearest address, from the peer back through X-Forwarded-For, that is not a
        trusted proxy.
        """
        hop, earlier = self.peer(peer), forwarded_for.split(",")[-MAX_HOPS:]
        while hop.is_trusted_proxy and earlier:
            try:
                hop = self._cached_hop(earlier.pop().strip(' \t"')[:MAX_ADDRESS_LENGTH])
            except ValueError:
                break
        return hop.client

    def _parse_hop(self, text: str) -> Hop:
        """Parse an address, with or without a port, into a Hop. Raises ValueError if it is none."""
        with_port = _WITH_PORT.fullmatch(text)
        address = ip_address((with_port[1] or with_port[2]) if with_port else text)
        address = getattr(address, "ipv4_mapped", None) or address
        # One household has a whole /64 of IPv6 addresses, so those count as one client.
        owner = ip_network((address.packed, 64), strict=False) if address.version == 6 else address
        is_trusted_proxy = any(address in network for network in self._networks)
        return Hop(digest("client", str(owner), size=9), is_trusted_proxy)


class PublicUrl:
    """WSGI middleware that gives a request the scheme and the path prefix that its client used.

    They come from a trusted proxy's headers, or the prefix from SCRIPT_NAME. A proxy may or may not
    have taken the prefix off the path.
    """

    def __init__(self, app: WSGIApplication, proxies: Proxies) -> None:
        """Wrap the app, or raise SettingError if SCRIPT_NAME is not a plain path."""
        self._app = app
        self._proxies = proxies
        self._behind_proxy = ProxyFix(self._call_under_prefix, x_for=0, x_proto=1, x_prefix=1)
        self._configured_prefix = os.environ.get("SCRIPT_NAME", "").rstrip("/")
        if not _PREFIX.fullmatch(self._configured_prefix):
            raise SettingError("SCRIPT_NAME cannot be used: give a plain path, such as /quatro")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Serve a request, heeding its X-Forwarded headers only if a trusted proxy sent it."""
        is_trusted_proxy = self._proxies.peer(environ.get("REMOTE_ADDR", "")).is_trusted_proxy
        return (self._behind_proxy if is_trusted_proxy else self._call_under_prefix)(
            environ, start_response
        )

    def _call_under_prefix(
        self, environ: WSGIEnvironment, start_response: StartResponse
    ) -> Iterable[bytes]:
        """Call the app with the prefix in SCRIPT_NAME, and taken off the path if it is there.

        A prefix that is not a plain path is ignored.
        """
        if prefix := (environ.get("SCRIPT_NAME") or self._configured_prefix).rstrip("/"):
            environ["SCRIPT_NAME"] = prefix = prefix if _PREFIX.fullmatch(prefix) else ""
            if prefix != "/v1" and f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
                environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix) or "/"
        return self._app(environ, start_response)
