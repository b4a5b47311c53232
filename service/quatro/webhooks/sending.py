"""Posting to strangers' servers, so that none of them can hold up another, or be flooded."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from typing import NamedTuple
from weakref import WeakValueDictionary

import httpx2

from quatro import tls
from quatro.webhooks import addresses
from quatro.webhooks.addresses import Networks
from quatro.webhooks.protocol import MAX_ANSWER_BYTES

ANSWER_SECONDS = 10  # from connecting to the answer's last byte
CONNECT_SECONDS = 4  # to each of a name's addresses

# Deliveries in flight in one worker. One client cannot take all of a host that others use too.
MAX_IN_FLIGHT_PER_CLIENT_AND_HOST, MAX_IN_FLIGHT_PER_HOST, MAX_IN_FLIGHT_PER_CLIENT = 16, 64, 128
MOST_IN_ALL = 800  # within the usual limit of open files
MOST_LOOKUPS = 8  # for one client


class Failed(Exception):
    """The message is for the webhook's owner. It quotes neither the URL nor the answer."""


class Gone(Failed):
    """The receiver wants no more."""


class WebhookAnswer(NamedTuple):
    body: bytes
    error: str | None = None  # it was a 2xx, but its body could not be read


class Destination(NamedTuple):
    url: httpx2.URL
    addresses: list[str]  # those that are allowed


class Sender:
    """For one event loop."""

    def __init__(self, networks: Networks) -> None:
        self._networks = networks
        self._tls = ssl.create_default_context()
        self._gates = WeakValueDictionary[Hashable, asyncio.Semaphore]()

    @asynccontextmanager
    async def reserve(self, text: str, client: str) -> AsyncIterator[Destination]:
        """Looks the host up, and waits until a delivery to it may begin. Raises Failed."""
        url = httpx2.URL(text)
        async with self._gate(("lookups", client), MOST_LOOKUPS):
            found = await self._look_up(url)
        host = (found[0], url.port)
        async with (
            self._gate((client, host), MAX_IN_FLIGHT_PER_CLIENT_AND_HOST),
            self._gate(client, MAX_IN_FLIGHT_PER_CLIENT),
            self._gate(host, MAX_IN_FLIGHT_PER_HOST),
            self._gate(None, MOST_IN_ALL),
        ):
            yield Destination(url, found)

    async def post(self, to: Destination, body: bytes, headers: dict[str, str]) -> WebhookAnswer:
        """Raises Failed unless the answer is a 2xx."""
        response, received = None, b""
        try:
            # A bare transport has no proxies, cookies or redirects, and logs no URL.
            async with (
                asyncio.timeout(ANSWER_SECONDS),
                httpx2.AsyncHTTPTransport(verify=self._tls) as transport,
            ):
                response = await _connect_and_send(transport, to, body, headers)
                if not response.is_success:
                    raise _refusal(response.status_code)
                async for piece in response.aiter_raw():
                    received += piece
                    if len(received) > MAX_ANSWER_BYTES:
                        return WebhookAnswer(b"", f"Its answer was over {MAX_ANSWER_BYTES} bytes")
        except (TimeoutError, OSError, httpx2.TransportError) as error:
            if response is None:
                raise Failed(_why(error)) from None
            return WebhookAnswer(b"", "Its answer did not come whole in time")
        return WebhookAnswer(received)

    async def _look_up(self, url: httpx2.URL) -> list[str]:
        try:
            listed = await asyncio.get_running_loop().getaddrinfo(
                url.raw_host, None, type=socket.SOCK_STREAM
            )
        except OSError:
            raise Failed("Its host's name was not found") from None
        found = [str(address[0]) for *_, address in listed]
        if allowed := [a for a in found if addresses.is_allowed(url.scheme, a, self._networks)]:
            return allowed
        raise Failed(addresses.ONLY_PUBLIC_MESSAGE)

    def _gate(self, name: Hashable, most: int) -> asyncio.Semaphore:
        return self._gates.setdefault(name, asyncio.Semaphore(most))


async def _connect_and_send(
    transport: httpx2.AsyncHTTPTransport, to: Destination, body: bytes, headers: dict[str, str]
) -> httpx2.Response:
    """To an address that was judged, and not to whatever a second lookup might give."""
    first, *others = to.addresses
    request = httpx2.Request(
        "POST",
        to.url.copy_with(host=first),
        content=body,
        headers={**headers, "Host": to.url.netloc.decode()},
        extensions={
            "sni_hostname": to.url.raw_host.decode(),
            "timeout": {"connect": CONNECT_SECONDS},
        },
    )
    try:
        return await transport.handle_async_request(request)
    except (httpx2.ConnectError, httpx2.ConnectTimeout):
        if not others:
            raise
        return await _connect_and_send(transport, to._replace(addresses=others), body, headers)


def _refusal(status: int) -> Failed:
    why = f"It answered {status}" + ", and redirects are not followed" * (300 <= status < 400)
    return Gone(why) if status == 410 else Failed(why)


def _why(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return f"It gave no answer in {ANSWER_SECONDS} seconds"
    if reason := tls.failure_reason(error):
        return f"TLS failed: {reason}"
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
        return "No connection could be made"
    return "The connection broke before an answer"
