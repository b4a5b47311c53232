"""The two clients."""

import os
import re
import ssl
from functools import cache
from typing import Any, Self

import httpx2

from quatro_sdk._contact import Contact
from quatro_sdk._moves import AsyncMoves, Moves
from quatro_sdk._operations import VERSION, AsyncOperations, Operations
from quatro_sdk._proxy import Proxy, proxy_for
from quatro_sdk._transport import AsyncTransport, Transport

DEFAULT_URL = "http://127.0.0.1:8000"


def _checked(url: str | None, token: str | None) -> tuple[str, str | None]:
    url = url or os.environ.get("QUATRO_URL") or DEFAULT_URL
    url = (url if "://" in url else f"http://{url}").rstrip("/")
    try:
        usable = url.startswith(("http://", "https://")) and bool(httpx2.URL(url).host)
    except httpx2.InvalidURL:
        usable = False
    if not usable:
        raise ValueError(f"The service's URL looks like {DEFAULT_URL}")
    if token is not None and token.lstrip().lower().startswith("bearer "):
        raise ValueError("Give the token alone: the SDK puts `Bearer` before it")
    if token is not None and not re.fullmatch(r"[!-~]+", token := token.strip()):
        raise ValueError("The token is empty, or has characters that no token has")
    return url, token


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()  # slow, so all clients share one


def _http_options(proxy: Proxy | None) -> dict[str, Any]:
    return {
        "headers": {"User-Agent": f"quatro-sdk/{VERSION}"},
        "limits": httpx2.Limits(max_connections=None),  # each wait holds one
        "verify": _tls(),
        "proxy": proxy.url if proxy else None,
        "trust_env": False,  # the proxy is chosen already
    }


class Quatro(Operations):
    """A client. It is safe to share between threads.

    Args:
        url: By default $QUATRO_URL, or else a service on this machine.
        token: A Seating's or a registered player's. With none, you are a spectator.
        timeout: Seconds for each try, on top of any wait that you ask for.
        retries: More tries after a lost answer, a 429 or a 503. A move still counts once.
        silence: Seconds without a heartbeat after which a stream reconnects.
        http: Your own httpx2 client, which is used as it is, proxy settings included.
    """

    moves: Moves

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 10,
        retries: float = 5,
        silence: float = 35,
        http: httpx2.Client | None = None,
    ) -> None:
        self.url, self.token = _checked(url, token)
        self._owns_http = http is None
        proxy = proxy_for(httpx2.URL(self.url)) if self._owns_http else None
        http = http or httpx2.Client(**_http_options(proxy))
        self._transport = Transport(
            http=http,
            url=self.url,
            token=self.token,
            timeout=timeout,
            retries=retries,
            silence=silence,
            contact=Contact(self.url, proxy=proxy, is_direct=self._owns_http and not proxy),
        )
        super().__init__(self._transport)
        self.moves = Moves(self._transport)

    def with_token(self, token: str | None, *, retries: float | None = None) -> Self:
        """A client on the same connections. None, as in a player's Seating, keeps the token."""
        old = self._transport
        client = type(self)(
            self.url,
            token or self.token,
            timeout=old.timeout,
            retries=old.retries if retries is None else retries,
            silence=old.silence,
            http=old.http,
        )
        client._transport.contact = old.contact
        return client

    def close(self) -> None:
        if self._owns_http:
            self._transport.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncQuatro(AsyncOperations):
    """`Quatro` for asyncio: the same arguments and methods, awaited."""

    moves: AsyncMoves

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 10,
        retries: float = 5,
        silence: float = 35,
        http: httpx2.AsyncClient | None = None,
    ) -> None:
        self.url, self.token = _checked(url, token)
        self._owns_http = http is None
        proxy = proxy_for(httpx2.URL(self.url)) if self._owns_http else None
        http = http or httpx2.AsyncClient(**_http_options(proxy))
        self._transport = AsyncTransport(
            http=http,
            url=self.url,
            token=self.token,
            timeout=timeout,
            retries=retries,
            silence=silence,
            contact=Contact(self.url, proxy=proxy, is_direct=self._owns_http and not proxy),
        )
        super().__init__(self._transport)
        self.moves = AsyncMoves(self._transport)

    def with_token(self, token: str | None, *, retries: float | None = None) -> Self:
        """A client on the same connections. None, as in a player's Seating, keeps the token."""
        old = self._transport
        client = type(self)(
            self.url,
            token or self.token,
            timeout=old.timeout,
            retries=old.retries if retries is None else retries,
            silence=old.silence,
            http=old.http,
        )
        client._transport.contact = old.contact
        return client

    async def close(self) -> None:
        if self._owns_http:
            await self._transport.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
