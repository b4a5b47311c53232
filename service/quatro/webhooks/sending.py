"""This module posts to strangers' servers, so that none can hold up another or be flooded."""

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

ANSWER_SECONDS = 10  # This runs from connecting to the answer's last byte.
CONNECT_SECONDS = 4  # Each of a host's addresses gets this long.

# These limits are for one worker. One client cannot take all the slots of a host that others use.
MAX_IN_FLIGHT_PER_CLIENT_AND_HOST, MAX_IN_FLIGHT_PER_HOST, MAX_IN_FLIGHT_PER_CLIENT = 16, 64, 128
MAX_IN_FLIGHT = 800  # This stays within the usual limit on open files.
MAX_LOOKUPS_PER_CLIENT = 8  # This counts DNS lookups that are under way at once.


class DeliveryFailed(Exception):
    """Raised when a delivery gets no 2xx answer.

    The message is for the webhook's owner. It quotes neither the URL nor the answer.
    """


class WebhookGone(DeliveryFailed):
    """A failure after which the webhook is dropped, as when its receiver answers 410."""


class WebhookAnswer(NamedTuple):
    """The body of a receiver's 2xx response."""

    body: bytes
    error: str | None = None  # It is set if the status was 2xx, but the body could not be read.


class Destination(NamedTuple):
    """A webhook's URL, with the IP addresses that its host resolved to."""

    url: httpx2.URL
    addresses: list[str]  # These are only the addresses that are allowed.


class Sender:
    """Posts deliveries over HTTP, within limits on how many are in flight.

    A sender must be used on only one event loop.
    """

    def __init__(self, networks: Networks) -> None:
        self._networks = networks
        self._tls = ssl.create_default_context()
        self._semaphores = WeakValueDictionary[Hashable, asyncio.Semaphore]()

    @asynccontextmanager
    async def reserve(self, webhook_url: str, client: str) -> AsyncIterator[Destination]:
        """Resolve the URL's host, wait for a free delivery slot, and yield the destination.

        The slot is held until the `async with` ends. Raises DeliveryFailed if the host has no
        allowed address.
        """
        url = httpx2.URL(webhook_url)
        async with self._semaphore(("lookups", client), MAX_LOOKUPS_PER_CLIENT):
            allowed = await self._look_up(url)
        host = (allowed[0], url.port)
        async with (
            self._semaphore((client, host), MAX_IN_FLIGHT_PER_CLIENT_AND_HOST),
            self._semaphore(client, MAX_IN_FLIGHT_PER_CLIENT),
            self._semaphore(host, MAX_IN_FLIGHT_PER_HOST),
            self._semaphore(None, MAX_IN_FLIGHT),
        ):
            yield Destination(url, allowed)

    async def post(
        self, destination: Destination, body: bytes, headers: dict[str, str]
    ) -> WebhookAnswer:
        """Post a body and return the answer, or raise DeliveryFailed if that is not a 2xx."""
        response, received = None, b""
        try:
            # A bare transport has no proxies, cookies or redirects, and logs no URL.
            async with (
                asyncio.timeout(ANSWER_SECONDS),
                httpx2.AsyncHTTPTransport(verify=self._tls) as transport,
            ):
                response = await _connect_and_send(transport, destination, body, headers)
                if not response.is_success:
                    raise _failure_for_status(response.status_code)
                async for chunk in response.aiter_raw():
                    received += chunk
                    if len(received) > MAX_ANSWER_BYTES:
                        return WebhookAnswer(b"", f"Its answer was over {MAX_ANSWER_BYTES} bytes")
        except (TimeoutError, OSError, httpx2.TransportError) as error:
            if response is None:
                raise DeliveryFailed(_describe_error(error)) from None
            return WebhookAnswer(b"", "Its answer did not come whole in time")
        return WebhookAnswer(received)

    async def _look_up(self, url: httpx2.URL) -> list[str]:
        """Resolve the URL's host to its allowed IP addresses, or raise DeliveryFailed if none."""
        try:
            resolved = await asyncio.get_running_loop().getaddrinfo(
                url.raw_host, None, type=socket.SOCK_STREAM
            )
        except OSError:
            raise DeliveryFailed("Its host's name was not found") from None
        found = [str(address[0]) for *_, address in resolved]
        if allowed := [a for a in found if addresses.is_allowed(url.scheme, a, self._networks)]:
            return allowed
        raise DeliveryFailed(addresses.ONLY_PUBLIC_MESSAGE)

    def _semaphore(self, key: Hashable, limit: int) -> asyncio.Semaphore:
        """Return the semaphore for this key, creating it with `limit` slots if none is in use."""
        return self._semaphores.setdefault(key, asyncio.Semaphore(limit))


async def _connect_and_send(
    transport: httpx2.AsyncHTTPTransport,
    destination: Destination,
    body: bytes,
    headers: dict[str, str],
) -> httpx2.Response:
    """Send the POST to the first of the destination's addresses that accepts a connection.

    The request goes to an address that was checked, and not to whatever a second lookup might give.
    """
    first, *others = destination.addresses
    request = httpx2.Request(
        "POST",
        destination.url.copy_with(host=first),
        content=body,
        headers={**headers, "Host": destination.url.netloc.decode()},
        extensions={
            "sni_hostname": destination.url.raw_host.decode(),
            "timeout": {"connect": CONNECT_SECONDS},
        },
    )
    try:
        return await transport.handle_async_request(request)
    except (httpx2.ConnectError, httpx2.ConnectTimeout):
        if not others:
            raise
        return await _connect_and_send(
            transport, destination._replace(addresses=others), body, headers
        )


def _failure_for_status(status: int) -> DeliveryFailed:
    """Return the exception for an HTTP status that is not 2xx. A 410 gives WebhookGone."""
    message = f"It answered {status}" + ", and redirects are not followed" * (300 <= status < 400)
    return WebhookGone(message) if status == 410 else DeliveryFailed(message)


def _describe_error(error: Exception) -> str:
    """Return a message for the webhook's owner that says why a request got no response."""
    if isinstance(error, TimeoutError):
        return f"It gave no answer in {ANSWER_SECONDS} seconds"
    if reason := tls.failure_reason(error):
        return f"TLS failed: {reason}"
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
        return "No connection could be made"
    return "The connection broke before an answer"
