"""The two clients."""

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
from quatro_sdk._transport import AsyncTransport, Http, Transport, encode, fields_of
from quatro_sdk.errors import QuatroError

DEFAULT_URL = "http://127.0.0.1:8000"

Item = TypeVar("Item")


class Page(Protocol[Item]):
    items: list[Item]
    next_cursor: str | None


class Quatro(_operations.Operations):
    """A client. It is safe to share between threads.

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
        self.url, self.token = _checked(url, token)
        self._owns_http = http is None
        self._transport = Transport(
            http=http or _new_http(httpx2.Client, self.url),
            url=self.url,
            token=self.token,
            timeout=timeout,
            retries=retries,
            silence=silence,
        )
        super().__init__(self._transport)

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

    def server_time(self) -> float:
        """`time.time()` by the service's clock, which is the one that deadlines go by."""
        return self._transport.contact.server_time()

    def close(self) -> None:
        if self._owns_http:
            self._transport.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncQuatro(_operations.AsyncOperations):
    """`Quatro` for asyncio: the same arguments and methods, awaited."""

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
        self._transport = AsyncTransport(
            http=http or _new_http(httpx2.AsyncClient, self.url),
            url=self.url,
            token=self.token,
            timeout=timeout,
            retries=retries,
            silence=silence,
        )
        super().__init__(self._transport)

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

    def server_time(self) -> float:
        """`time.time()` by the service's clock, which is the one that deadlines go by."""
        return self._transport.contact.server_time()

    async def close(self) -> None:
        if self._owns_http:
            await self._transport.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def paginate(method: Callable[..., Page[Item]], **options: Any) -> Iterator[Item]:
    """Every item of a `Quatro`'s list, as in `paginate(client.players.list, online=True)`."""
    options.setdefault("limit", 100)
    while True:
        page = method(**options)
        yield from page.items
        if not page.next_cursor:
            return
        options["cursor"] = page.next_cursor


def encode_move(move: AnyMove) -> bytes:
    """The JSON that `moves.play` sends for it."""
    return encode(fields_of(move))


def _checked(url: str | None, token: str | None) -> tuple[str, str | None]:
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
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()  # slow, so all clients share one


def _new_http(kind: type[Http], url: str) -> Http:
    tls = _tls()
    try:
        return kind(
            headers={"User-Agent": f"quatro-sdk/{_operations.VERSION}"},
            limits=httpx2.Limits(max_connections=None),  # each wait holds one
            verify=tls,
            trust_env=not _is_loopback(httpx2.URL(url).host),  # a proxy cannot reach this machine
        )
    except (httpx2.InvalidURL, ValueError, ImportError):
        # httpx2's message may quote the password of a malformed URL.
        raise QuatroError(
            "unusable_proxy",
            "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not a usable URL. "
            "A SOCKS proxy needs `pip install 'httpx2[socks]'`",
        ) from None


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
