"""This module posts to strangers' servers, and says what went wrong when that fails."""

import asyncio
import logging
import socket
import ssl
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from weakref import WeakValueDictionary

import httpx2

from quatro import tls
from quatro.webhooks import addresses
from quatro.webhooks.addresses import Networks
from quatro.webhooks.protocol import MAX_ANSWER_BYTES

ANSWER_SECONDS = 10  # This runs from connecting to the answer's last byte.
GRACE_SECONDS = 0.5  # An answer at the very end of its turn has this long to reach us.
CONNECT_SECONDS = 4  # Each of a host's addresses gets this long.
MAX_LOOKUPS_PER_CLIENT = 8  # This counts one worker's DNS lookups that are under way at once.

log = logging.getLogger(__name__)


class DeliveryFailed(Exception):
    """Raised when a delivery gets no 2xx answer.

    The message is for the webhook's owner. It quotes neither the URL nor the answer.
    """

    def __init__(self, message: str, retry_after_ms: int = 0) -> None:
        super().__init__(message)
        self.retry_after_ms = retry_after_ms


class WebhookGone(DeliveryFailed):
    """A failure after which the webhook is given up, as when its receiver answers 410."""


class WebhookAnswer(NamedTuple):
    """The body of a receiver's 2xx response."""

    body: bytes
    error: str | None = None  # It is set if the status was 2xx, but the body could not be read.


class Destination(NamedTuple):
    """A webhook's URL, with the IP addresses that its host resolved to."""

    url: httpx2.URL
    addresses: list[str]  # These are only the addresses that are allowed.

    @property
    def host(self) -> tuple[str, int | None]:
        """Return the address and the port that a delivery goes to first."""
        return self.addresses[0], self.url.port


class Sender:
    """Posts deliveries over HTTP. A sender must be used on only one event loop."""

    def __init__(self, networks: Networks) -> None:
        self._networks = networks
        self._tls = ssl.create_default_context()
        self._lookups = WeakValueDictionary[str, asyncio.Semaphore]()  # The keys are clients.

    async def look_up(self, webhook_url: str, client: str) -> Destination:
        """Resolve the URL's host to its allowed IP addresses, or raise DeliveryFailed if none."""
        url = httpx2.URL(webhook_url)
        try:
            async with self._lookups.setdefault(client, asyncio.Semaphore(MAX_LOOKUPS_PER_CLIENT)):
                resolved = await asyncio.get_running_loop().getaddrinfo(
                    url.raw_host, None, type=socket.SOCK_STREAM
                )
        except OSError:
            raise DeliveryFailed("Its host's name was not found") from None
        found = [str(address[0]) for *_, address in resolved]
        if allowed := [a for a in found if addresses.is_allowed(url.scheme, a, self._networks)]:
            return Destination(url, allowed)
        raise DeliveryFailed(addresses.ONLY_PUBLIC_MESSAGE)

    async def post(
        self, destination: Destination, body: bytes, headers: dict[str, str], *, seconds: float
    ) -> WebhookAnswer:
        """Post a body and return the answer, or raise DeliveryFailed if that is not a 2xx.

        `seconds` is the time that the receiver has been told it has.
        """
        response, timeout = None, min(ANSWER_SECONDS, seconds + GRACE_SECONDS)
        try:
            # A bare transport has no proxies, cookies or redirects, and logs no URL.
            async with (
                asyncio.timeout(timeout),
                httpx2.AsyncHTTPTransport(verify=self._tls) as transport,
            ):
                response = await _connect_and_send(transport, destination, body, headers)
                if not response.is_success:
                    raise _failure_for_status(response)
                return await _read_answer(response)
        except DeliveryFailed:
            raise
        except Exception as error:
            # Whatever a stranger's server makes go wrong, its owner must be able to see a failure.
            if not isinstance(error, OSError | httpx2.TransportError):
                log.exception("A delivery failed in an unexpected way")
            if response is None:
                raise DeliveryFailed(_describe_error(error, timeout)) from None
            return WebhookAnswer(b"", "Its answer did not come whole in time")


async def _read_answer(response: httpx2.Response) -> WebhookAnswer:
    """Read the body of a 2xx response, or return the reason why it cannot be used."""
    received = b""
    async for chunk in response.aiter_raw():
        received += chunk
        if len(received) > MAX_ANSWER_BYTES:
            return WebhookAnswer(b"", f"Its answer was over {MAX_ANSWER_BYTES} bytes")
    if received and response.headers.get("Content-Encoding", "identity").lower() != "identity":
        return WebhookAnswer(b"", "Its answer was compressed, despite `Accept-Encoding: identity`")
    return WebhookAnswer(received)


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


def _failure_for_status(response: httpx2.Response) -> DeliveryFailed:
    """Return the exception for a response whose status is not 2xx. A 410 gives WebhookGone."""
    status = response.status_code
    message = f"It answered {status}" + ", and redirects are not followed" * (300 <= status < 400)
    if status == 410:
        return WebhookGone(message)
    return DeliveryFailed(message, _retry_after_ms(response.headers.get("Retry-After", "")))


def _retry_after_ms(header: str) -> int:
    """Return the wait that a Retry-After header asks for, in seconds or by a date, or else 0."""
    with suppress(ValueError, OverflowError):
        if header.isdecimal():
            return 1000 * int(header)
        return max(0, int(1000 * (parsedate_to_datetime(header).timestamp() - time.time())))
    return 0


def _describe_error(error: Exception, timeout: float) -> str:
    """Return a message for the webhook's owner that says why a request got no response."""
    if isinstance(error, TimeoutError):
        return f"It gave no answer in {round(timeout, 1):g} seconds"
    if reason := tls.failure_reason(error):
        return f"TLS failed: {reason}"
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
        return "No connection could be made"
    return "The connection broke before an answer"
