"""Defines the synchronous and the asyncio client, and a helper for paged lists."""

import ipaddress
import os
import re
import ssl
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Protocol, Self, TypeVar

import httpx2

from quatro_sdk import _operations
from quatro_sdk._transport import AnyMove as AnyMove
from quatro_sdk._transport import AsyncTransport, HttpT, Transport, encode
from quatro_sdk._transport import move_fields as move_fields
from quatro_sdk.errors import QuatroError

DEFAULT_URL = "http://127.0.0.1:8000"

Item = TypeVar("Item")


class PagedResponse(Protocol[Item]):
    """One page of any of the API's lists."""

    items: list[Item]
    next_cursor: str | None


class Quatro(_operations.Operations):
    """A synchronous client for the Quatro API. It is safe to share between threads.

    Args:
        url: By default $QUATRO_URL, or else a service on this machine.
        token: A Seating's or a registered player's. With none, you are a spectator.
        timeout: Seconds for each try, on top of any wait that you ask for.
        retries: More tries after a lost answer, a 429 or a 503. A move still counts once.
        silence: Seconds without a heartbeat after which a stream reconnects.
        http: Your own httpx2 client, which is used as it is, proxy settings included.
    """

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
        self.url, self.token = _normalize_url_and_token(url, token)
        self._owns_http = http is None
        self._transport = Transport(
            http=http or _create_http_client(httpx2.Client, self.url),
            url=self.url,
            token=self.token,
            timeout=timeout,
            retries=retries,
            silence=silence,
        )
        super().__init__(self._transport)

    def with_token(self, token: str | None, *, retries: float | None = None) -> Self:
        """Return a client with another token that shares this one's connections.

        A token of None, as in a registered player's Seating, keeps the current token. `retries`
        overrides the number of retries.
        """
        transport = self._transport
        client = type(self)(
            self.url,
            token or self.token,
            timeout=transport.timeout,
            retries=transport.retries if retries is None else retries,
            silence=transport.silence,
            http=transport.http,
        )
        client._transport.contact = transport.contact
        return client

    def server_time(self) -> float:
        """Return `time.time()` by the service's clock, which is the one that deadlines go by."""
        return self._transport.contact.server_time()

    def close(self) -> None:
        """Close the connections, unless they came from `http=` or are shared by `with_token`."""
        if self._owns_http:
            self._transport.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncQuatro(_operations.AsyncOperations):
    """A client for asyncio, with the same arguments and methods as `Quatro`. Await its calls."""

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
        self.url, self.token = _normalize_url_and_token(url, token)
        self._owns_http = http is None
        self._transport = AsyncTransport(
            http=http or _create_http_client(httpx2.AsyncClient, self.url),
            url=self.url,
            token=self.token,
            timeout=timeout,
            retries=retries,
            silence=silence,
        )
        super().__init__(self._transport)

    def with_token(self, token: str | None, *, retries: float | None = None) -> Self:
        """Return a client with another token that shares this one's connections.

        A token of None, as in a registered player's Seating, keeps the current token. `retries`
        overrides the number of retries.
        """
        transport = self._transport
        client = type(self)(
            self.url,
            token or self.token,
            timeout=transport.timeout,
            retries=transport.retries if retries is None else retries,
            silence=transport.silence,
            http=transport.http,
        )
        client._transport.contact = transport.contact
        return client

    def server_time(self) -> float:
        """Return `time.time()` by the service's clock, which is the one that deadlines go by."""
        return self._transport.contact.server_time()

    async def close(self) -> None:
        """Close the connections, unless they came from `http=` or are shared by `with_token`."""
        if self._owns_http:
            await self._transport.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def paginate(method: Callable[..., PagedResponse[Item]], **options: Any) -> Iterator[Item]:
    """Yield every item of a paged list, as in `paginate(client.players.list, online=True)`.

    `method` is a list method of the synchronous client, and `options` are passed to it.
    """
    options.setdefault("limit", 100)
    while True:
        page = method(**options)
        yield from page.items
        if not page.next_cursor:
            return
        options["cursor"] = page.next_cursor


def encode_move(move: AnyMove) -> bytes:
    """Return the JSON that `moves.play` sends for this move."""
    return encode(move_fields(move))


def _normalize_url_and_token(url: str | None, token: str | None) -> tuple[str, str | None]:
    """Return the service's URL and the token in normal form, or raise ValueError for a bad one.

    The URL defaults to $QUATRO_URL, and then to a service on this machine.
    """
    url = url or os.environ.get("QUATRO_URL") or DEFAULT_URL
    url = (url if "://" in url else f"http://{url}").rstrip("/")
    try:
        usable = url.startswith(("http://", "https://")) and bool(httpx2.URL(url).host)
    except httpx2.InvalidURL:
        usable = False
    if not usable or "?" in url or "#" in url:
        raise ValueError(f"The service's URL looks like {DEFAULT_URL}")
    if token is not None and token.lstrip().lower().startswith("bearer "):
        raise ValueError("Give the token alone: the SDK puts `Bearer` before it")
    if token is not None and not re.fullmatch(r"[!-~]+", token := token.strip()):
        raise ValueError("The token is empty, or has characters that no token has")
    return url, token


@cache
def _tls_context() -> ssl.SSLContext:
    """Return the TLS context that all clients share, because creating one is slow."""
    return httpx2.create_ssl_context()


def _create_http_client(client_class: type[HttpT], url: str) -> HttpT:
    """Create an httpx2 client of the given class for the service at this URL.

    Raises QuatroError if the environment's proxy settings are unusable.
    """
    tls = _tls_context()
    try:
        return client_class(
            headers={"User-Agent": f"quatro-sdk/{_operations.VERSION}"},
            limits=httpx2.Limits(max_connections=None),  # Each long poll holds a connection.
            verify=tls,
            # A proxy cannot reach this machine's own addresses.
            trust_env=not _is_loopback(httpx2.URL(url).host),
        )
    except (httpx2.InvalidURL, ValueError, ImportError):
        # httpx2's message may quote the password of a malformed URL.
        raise QuatroError(
            "unusable_proxy",
            "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not a usable URL. "
            "A SOCKS proxy needs `pip install 'httpx2[socks]'`",
        ) from None


def _is_loopback(host: str) -> bool:
    """Return True if a host's name or address means this machine."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
