"""Sends requests, retries them and parses the responses, for the sync and the async client."""

from __future__ import annotations

import asyncio
import logging
import math
import random
import secrets
import socket
import ssl
import time
from collections.abc import AsyncIterator, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, is_dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeAlias, TypeVar, cast
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_json

from quatro_sdk.errors import (
    ConnectionFailed,
    InvalidRequest,
    QuatroError,
    RateLimited,
    Unavailable,
    error_from_response,
)
from quatro_sdk.models import Move, Tile, Update

if TYPE_CHECKING:
    from typing_extensions import TypeForm  # Unlike `type`, this admits None and unions.

ResultT = TypeVar("ResultT")
HttpT = TypeVar("HttpT", httpx2.Client, httpx2.AsyncClient)
Fields: TypeAlias = Mapping[str, Any]
Failure: TypeAlias = httpx2.RequestError | QuatroError

DEFAULT_WAIT_SECONDS = 25
RECONNECT_SECONDS = 0.2
MAX_BACKOFF_SECONDS = 5.0
MAX_RETRY_AFTER_SECONDS = 60.0
TEMPORARY_ERRORS = (ConnectionFailed, RateLimited, Unavailable)

log = logging.getLogger("quatro_sdk")


class HasDict(Protocol):
    """Any object that can give its fields as a dict, such as a move of `quatro.rules`."""

    def to_dict(self) -> dict[str, Any]: ...


AnyMove: TypeAlias = Move | Mapping[str, Any] | HasDict
"""An entry of `legal_moves`, a dict of that shape, or a move of `quatro.rules`."""


def move_fields(move: AnyMove) -> dict[str, Any]:
    """Return a move's fields as a plain dict, or raise TypeError if the value is not a move."""
    plain: Any = move
    if isinstance(move, BaseModel):
        plain = move.model_dump()
    elif hasattr(move, "to_dict"):
        plain = move.to_dict()
    if not isinstance(plain, Mapping) or not isinstance(plain.get("type"), str):
        raise TypeError(f"{move!r:.100} is not a move; give one of game.legal_moves")
    return dict(plain)


def quote_segment(text: str) -> str:
    """Escape an id or a name for use as one segment of a URL's path."""
    if not isinstance(text, str):
        raise TypeError(
            f"Give an id or a name as text, such as game.id, not a {type(text).__name__}"
        )
    # An empty or dotted segment would lead to another route.
    return quote(text, safe="").replace(".", "%2E") or "%20"


def encode(body: Fields) -> bytes:
    """Return a request's body as JSON, without its None fields and with each Tile as its code."""
    return to_json(_with_tile_codes(_without_none(body)), fallback=_array_to_plain)


def _without_none(fields: Fields | None) -> dict[str, Any]:
    """Return the fields whose value is not None."""
    return {name: value for name, value in (fields or {}).items() if value is not None}


def _with_tile_codes(value: Any) -> Any:
    """Return the value with each Tile in it as its code, and each move of the rules as a dict."""
    if isinstance(value, (dict, Mapping)):
        # A batch has a thousand plain values, and a call for each would be slow.
        return {
            name: inner if type(inner) in (str, int) else _with_tile_codes(inner)
            for name, inner in value.items()
        }
    if isinstance(value, list | tuple):
        return [_with_tile_codes(inner) for inner in value]
    if isinstance(value, Tile):
        return value.code
    return value.to_dict() if is_dataclass(value) and hasattr(value, "to_dict") else value


def _array_to_plain(value: Any) -> Any:
    """Convert a NumPy or PyTorch number or array to plain Python, or raise TypeError."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON")


@cache
def _adapter(model: Any) -> TypeAdapter[Any]:
    """Return the pydantic validator for a type. It is cached, because building one is slow."""
    return TypeAdapter(model)


def _decode(content: bytes | str, model: TypeForm[ResultT]) -> ResultT:
    """Parse JSON as the given model, or raise QuatroError if it does not fit."""
    try:
        return cast(ResultT, _adapter(cast(Hashable, model)).validate_json(content))
    except ValidationError as error:
        # pydantic's own message would quote the answer, with any token in it.
        place = ".".join(map(str, error.errors()[0]["loc"])) or "its start"
        detail = f"The answer is not what the API gives (at {place}); is this a Quatro server?"
        raise QuatroError("unexpected_answer", detail) from None


def _read_body(response: httpx2.Response, returns: TypeForm[ResultT]) -> ResultT:
    """Return a response's body as the type in `returns`: None, text, bytes or a model."""
    if returns is None:
        return cast(ResultT, None)
    if returns is str:
        return cast(ResultT, response.text)
    if returns is bytes:
        return cast(ResultT, response.content)
    return _decode(response.content, returns)


def _has_content_type(response: httpx2.Response, media_type: str) -> bool:
    """Return True if the response's Content-Type is this media type."""
    return media_type in response.headers.get("Content-Type", "").lower()


def _is_misconfigured(failure: BaseException | None) -> bool:
    """Return True if TLS, the host's name or a proxy caused a failure, so a retry is no use."""
    while failure is not None:
        if isinstance(failure, ssl.SSLError):
            return failure.errno == ssl.SSL_ERROR_SSL  # The other SSL errors are hang-ups.
        if isinstance(failure, socket.gaierror):
            return failure.errno != socket.EAI_AGAIN
        if isinstance(failure, httpx2.ProxyError):
            return True
        # httpcore2 drops an exception's cause, but keeps it as an argument.
        wrapped = (each for each in failure.args if isinstance(each, BaseException))
        failure = failure.__cause__ or next(wrapped, None)
    return False


@dataclass
class ServiceContact:
    """What a client has learnt from the service's responses.

    The clients that `with_token` makes share one.
    """

    has_answered: bool = False
    """Until the service has answered, the address is in doubt. After that, a fault is an outage."""
    last_date: tuple[str, float] = ("", 0.0)
    """This holds the last response's Date header, and the local time at which it arrived."""

    def check(self, response: httpx2.Response) -> None:
        """Raise unless the response is a success from the service itself, and note what it shows.

        A response shows whether the address is right, and what time the service's clock has.
        """
        if not response.is_success:
            error = error_from_response(response)
            if error.code != "unexpected_answer" and not isinstance(error, TEMPORARY_ERRORS):
                self.has_answered = True  # Only the service itself refuses in this way.
            raise error
        if _has_content_type(response, "text/html"):
            kind = ConnectionFailed if self.has_answered else QuatroError
            detail = f"{response.url.host} answered with a web page; is this a Quatro server?"
            raise kind("unexpected_answer", detail)
        self.has_answered, self.last_date = True, (response.headers.get("Date", ""), time.time())

    def server_time(self) -> float:
        """Return the current time by the service's clock, estimated from its last Date header."""
        date, local_time = self.last_date
        try:
            offset = parsedate_to_datetime(date).timestamp() - local_time
        except ValueError:
            return time.time()
        # A Date has whole seconds, so our clock is taken as right while it is within that second.
        return time.time() + min(max(0, offset), offset + 1)


@dataclass
class _RetryState:
    """The retry state of one request or stream. `limit` is the number of retries allowed."""

    contact: ServiceContact
    limit: float
    failures: int = 0

    def pause_after(self, failure: Failure) -> float:
        """Count a failure, and return the seconds to wait before the next try.

        If there is to be no next try, this raises the failure as a QuatroError.
        """
        if isinstance(failure, QuatroError):
            error = failure
        elif not self.contact.has_answered and _is_misconfigured(failure):
            advice = "check the URL, its certificate and any proxy"
            raise self._connection_error(failure, advice) from None
        else:
            error = self._connection_error(failure, "is the service running there?")
        retry_after: float = getattr(error, "retry_after", None) or 0
        self.failures += 1
        is_temporary = error.code == "too_slow" or (
            isinstance(error, TEMPORARY_ERRORS) and retry_after <= MAX_RETRY_AFTER_SECONDS
        )
        is_penalty = isinstance(error, RateLimited) and error.is_for_no_shows
        if not is_temporary or is_penalty or self.failures > self.limit:
            raise error from None
        # By the fourth failure about a second has passed, so the outage is worth a warning.
        if self.failures == 4 or (self.failures == 1 and not self.contact.has_answered):
            log.warning("%s. Still trying.", error.detail.rstrip("?."))
        backoff = min(MAX_BACKOFF_SECONDS, 0.1 * 2.0 ** min(self.failures, 10))
        # The shared generator is left alone, because a bot may have seeded it.
        return max(retry_after, backoff * random.SystemRandom().uniform(0.5, 1))

    def _connection_error(self, failure: httpx2.RequestError, advice: str) -> ConnectionFailed:
        """Return the ConnectionFailed for a request that got no response, ending in this advice."""
        cause = f"{type(failure).__name__}: {failure}".removesuffix(": ")
        message = f"No answer from {failure.request.url.netloc.decode()} ({cause})"
        return ConnectionFailed("connection_failed", f"{message}; {advice}")


@dataclass(repr=False)
class _GameStream:
    """The state of one game's event stream, which is kept across its reconnections."""

    options: dict[str, Any]
    retries: _RetryState
    restart: bool
    is_over: bool = False

    def on_connected(self, response: httpx2.Response) -> None:
        """Note a successful connection, on which a 204 means that the game is over."""
        self.is_over = response.status_code == 204
        if _has_content_type(response, "text/event-stream"):
            # The address has proved right, so any later outage is waited out, however long it is.
            self.retries.limit, self.retries.failures = math.inf, 0

    def read_update(self, data: str) -> Update:
        """Parse one message as an Update, and remember its version as the place to resume from."""
        update = _decode(data, Update)
        self.options["params"]["after"] = update.game.version
        self.is_over = update.game.result is not None
        return update

    def pause_after(self, failure: Failure) -> float:
        """Return the seconds to wait before reconnecting after a failure, or raise to give up.

        With `restart`, a stream that is ahead of the game is rewound to the game's start.
        """
        if self.is_over:
            return 0
        if self.restart and self._is_ahead_of_game(failure):
            self.options["params"]["after"] = 0
            return 0
        return self.retries.pause_after(failure)

    def _is_ahead_of_game(self, failure: Failure) -> bool:
        """Return True if the service refused `after` as a version that the game has not reached."""
        if not isinstance(failure, InvalidRequest) or failure.status != 422:
            return False
        # Only a positive version can be ahead. Any other is the caller's mistake, or would loop.
        after = self.options["params"].get("after")
        return set(failure.errors) == {"after"} and isinstance(after, int) and after > 0


class _LineSplitter:
    """Splits a stream of bytes into lines, at newlines only.

    httpx2's `iter_lines` will not do, because it also splits at characters that a JSON string may
    hold.
    """

    def __init__(self) -> None:
        self._rest = b""

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        """Add a chunk, and return the lines that it completes, leaving out blank ones."""
        *lines, self._rest = (self._rest + chunk).split(b"\n")
        return filter(bytes.strip, lines)

    def finish(self) -> None:
        """Raise ConnectionFailed if the stream stopped in the middle of a line."""
        if self._rest.strip():
            raise ConnectionFailed("connection_failed", "The answer ends in the middle of a line")


@dataclass(repr=False, kw_only=True)
class _BaseTransport(Generic[HttpT]):
    """The settings and the request building that the sync and the async transport share."""

    http: HttpT
    url: str
    token: str | None
    timeout: float
    retries: float
    silence: float
    contact: ServiceContact = field(default_factory=ServiceContact)

    def _request_options(
        self,
        method: str,
        path: str,
        query: Fields | None,
        body: Fields | None = None,
        key: str | None = None,
    ) -> dict[str, Any]:
        """Return the keyword arguments with which httpx2 makes this request.

        They fix the idempotency key, so build them once and use them for every try.
        """
        params, timeout = _without_none(query), self.timeout
        if "wait" in params:
            timeout += float(params.get("timeout", DEFAULT_WAIT_SECONDS))
        headers, content = httpx2.Headers(encoding="utf-8"), None
        if self.token is not None:
            headers["Authorization"] = f"Bearer {self.token}"
        if method == "POST":
            headers["Idempotency-Key"] = key or secrets.token_urlsafe(24)
        if method in ("POST", "PUT"):
            headers["Content-Type"] = "application/json"
            content = encode(body or {})
        return {
            "method": method,
            "url": self.url + path,
            "params": params,
            "headers": headers,
            "content": content,
            "timeout": timeout,
        }

    def _new_retry_state(self) -> _RetryState:
        """Return fresh retry state for one request."""
        return _RetryState(self.contact, self.retries)

    def _new_game_stream(self, path: str, query: Fields, restart: bool) -> _GameStream:
        """Return fresh state for following the event stream at this path."""
        options = self._request_options("GET", path, query) | {"timeout": self.silence}
        return _GameStream(options, self._new_retry_state(), restart)


class Transport(_BaseTransport[httpx2.Client]):
    """Makes the requests of the synchronous client."""

    def request(
        self,
        returns: TypeForm[ResultT],
        method: str,
        path: str,
        *,
        query: Fields | None = None,
        body: Fields | None = None,
        key: str | None = None,
    ) -> ResultT:
        """Make a request, with retries, and return its body as the type in `returns`.

        `key` is a POST's idempotency key, which is random by default.
        """
        options, retries = (
            self._request_options(method, path, query, body, key),
            self._new_retry_state(),
        )
        while True:
            try:
                response = self.http.request(**options)
                self.contact.check(response)
                return _read_body(response, returns)
            except (httpx2.RequestError, QuatroError) as failure:
                pause = retries.pause_after(failure)
            time.sleep(pause)

    def lines(
        self, model: TypeForm[ResultT], path: str, *, query: Fields | None = None
    ) -> Iterator[ResultT]:
        """GET a response of JSON lines, and yield each line as a `model`.

        The request is retried only until the first item has been yielded.
        """
        options, retries = self._request_options("GET", path, query), self._new_retry_state()
        while True:
            lines = _LineSplitter()
            try:
                with self.http.stream(**options) as response:
                    self._check_streamed(response)
                    for chunk in response.iter_bytes():
                        for line in lines.feed(chunk):
                            retries.limit = 0  # Another try would repeat items.
                            yield _decode(line, model)
                lines.finish()
                return
            except (httpx2.RequestError, QuatroError) as failure:
                pause = retries.pause_after(failure)
            time.sleep(pause)

    def updates(self, path: str, *, query: Fields, restart: bool) -> Iterator[Update]:
        """Yield the Updates of a game's event stream until the game ends, reconnecting if cut."""
        stream = self._new_game_stream(path, query, restart)
        while True:
            pause = RECONNECT_SECONDS
            try:
                with self.http.stream(**stream.options) as response:
                    self._check_streamed(response)
                    stream.on_connected(response)
                    if stream.is_over:
                        return
                    for message in httpx2.EventSource(response, max_event_size=None):
                        if message.data:
                            yield stream.read_update(message.data)
            except (httpx2.RequestError, QuatroError) as failure:
                pause = stream.pause_after(failure)
            if stream.is_over:
                return
            time.sleep(pause)

    def _check_streamed(self, response: httpx2.Response) -> None:
        """Raise unless a streamed response is a success, reading an error's body first."""
        if not response.is_success:
            response.read()
        self.contact.check(response)


class AsyncTransport(_BaseTransport[httpx2.AsyncClient]):
    """Makes the requests of the asyncio client."""

    async def request(
        self,
        returns: TypeForm[ResultT],
        method: str,
        path: str,
        *,
        query: Fields | None = None,
        body: Fields | None = None,
        key: str | None = None,
    ) -> ResultT:
        """Make a request, with retries, and return its body as the type in `returns`.

        `key` is a POST's idempotency key, which is random by default.
        """
        options, retries = (
            self._request_options(method, path, query, body, key),
            self._new_retry_state(),
        )
        while True:
            try:
                response = await self.http.request(**options)
                self.contact.check(response)
                return _read_body(response, returns)
            except (httpx2.RequestError, QuatroError) as failure:
                pause = retries.pause_after(failure)
            await asyncio.sleep(pause)

    async def lines(
        self, model: TypeForm[ResultT], path: str, *, query: Fields | None = None
    ) -> AsyncIterator[ResultT]:
        """GET a response of JSON lines, and yield each line as a `model`.

        The request is retried only until the first item has been yielded.
        """
        options, retries = self._request_options("GET", path, query), self._new_retry_state()
        while True:
            lines = _LineSplitter()
            try:
                async with self.http.stream(**options) as response:
                    await self._check_streamed(response)
                    async for chunk in response.aiter_bytes():
                        for line in lines.feed(chunk):
                            retries.limit = 0  # Another try would repeat items.
                            yield _decode(line, model)
                lines.finish()
                return
            except (httpx2.RequestError, QuatroError) as failure:
                pause = retries.pause_after(failure)
            await asyncio.sleep(pause)

    async def updates(self, path: str, *, query: Fields, restart: bool) -> AsyncIterator[Update]:
        """Yield the Updates of a game's event stream until the game ends, reconnecting if cut."""
        stream = self._new_game_stream(path, query, restart)
        while True:
            pause = RECONNECT_SECONDS
            try:
                async with self.http.stream(**stream.options) as response:
                    await self._check_streamed(response)
                    stream.on_connected(response)
                    if stream.is_over:
                        return
                    async for message in httpx2.EventSource(response, max_event_size=None):
                        if message.data:
                            yield stream.read_update(message.data)
            except (httpx2.RequestError, QuatroError) as failure:
                pause = stream.pause_after(failure)
            if stream.is_over:
                return
            await asyncio.sleep(pause)

    async def _check_streamed(self, response: httpx2.Response) -> None:
        """Raise unless a streamed response is a success, reading an error's body first."""
        if not response.is_success:
            await response.aread()
        self.contact.check(response)
