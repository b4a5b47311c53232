"""Sends requests, tries them again, and reads the answers. Sync and async."""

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
from dataclasses import dataclass, field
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
    from_response,
)
from quatro_sdk.models import Move, Tile, Update

if TYPE_CHECKING:
    from typing_extensions import TypeForm  # unlike `type`, it admits None and unions

Answer = TypeVar("Answer")
Http = TypeVar("Http", httpx2.Client, httpx2.AsyncClient)
Fields: TypeAlias = Mapping[str, Any]
Failure: TypeAlias = httpx2.RequestError | QuatroError

DEFAULT_WAIT_SECONDS = 25
RECONNECT_SECONDS = 0.2
LONGEST_BACKOFF = 5.0
LONGEST_RETRY_AFTER = 60.0
TEMPORARY = (ConnectionFailed, RateLimited, Unavailable)

log = logging.getLogger("quatro_sdk")


class HasDict(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


AnyMove: TypeAlias = Move | Mapping[str, Any] | HasDict
"""An entry of `legal_moves`, a dict of that shape, or a move of `quatro.rules`."""


def fields_of(move: AnyMove) -> dict[str, Any]:
    plain: Any = move
    if isinstance(move, BaseModel):
        plain = move.model_dump()
    elif hasattr(move, "to_dict"):
        plain = move.to_dict()
    if not isinstance(plain, Mapping) or not isinstance(plain.get("type"), str):
        raise TypeError(f"{move!r:.100} is not a move; give one of game.legal_moves")
    return dict(plain)


def segment(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(
            f"Give an id or a name as text, such as game.id, not a {type(text).__name__}"
        )
    # An empty or dotted segment would lead to another route.
    return quote(text, safe="").replace(".", "%2E") or "%20"


def encode(body: Fields) -> bytes:
    return to_json(_with_tile_codes(_given(body)), fallback=_from_array)


def _given(fields: Fields | None) -> dict[str, Any]:
    return {name: value for name, value in (fields or {}).items() if value is not None}


def _with_tile_codes(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _with_tile_codes(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_with_tile_codes(inner) for inner in value]
    return value.code if isinstance(value, Tile) else value


def _from_array(value: Any) -> Any:
    """The numbers and arrays of NumPy and PyTorch."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON")


@cache
def _adapter(model: Any) -> TypeAdapter[Any]:
    return TypeAdapter(model)


def _decode(content: bytes | str, model: TypeForm[Answer]) -> Answer:
    try:
        return cast(Answer, _adapter(cast(Hashable, model)).validate_json(content))
    except ValidationError as error:
        # pydantic's own message would quote the answer, with any token in it.
        place = ".".join(map(str, error.errors()[0]["loc"])) or "its start"
        detail = f"The answer is not what the API gives (at {place}); is this a Quatro server?"
        raise QuatroError("unexpected_answer", detail) from None


def _read(response: httpx2.Response, returns: TypeForm[Answer]) -> Answer:
    if returns is None:
        return cast(Answer, None)
    if returns is str:
        return cast(Answer, response.text)
    if returns is bytes:
        return cast(Answer, response.content)
    return _decode(response.content, returns)


def _has_type(response: httpx2.Response, media_type: str) -> bool:
    return media_type in response.headers.get("Content-Type", "").lower()


def _is_misconfigured(failure: BaseException | None) -> bool:
    """Whether TLS, the host's name or a proxy is at fault, which waiting does not heal."""
    while failure is not None:
        if isinstance(failure, ssl.SSLError):
            return failure.errno == ssl.SSL_ERROR_SSL  # the others are hang-ups
        if isinstance(failure, socket.gaierror):
            return failure.errno != socket.EAI_AGAIN
        if isinstance(failure, httpx2.ProxyError):
            return True
        # httpcore2 drops the cause, but keeps it as an argument.
        wrapped = (each for each in failure.args if isinstance(each, BaseException))
        failure = failure.__cause__ or next(wrapped, None)
    return False


@dataclass
class Contact:
    """What is known of the service. The clients that `with_token` makes share one."""

    is_made: bool = False
    """Until the service has answered, the address is in doubt. After that, a fault is an outage."""
    clocks: tuple[str, float] = ("", 0.0)
    """The last answer's Date, and our own time then."""

    def check(self, response: httpx2.Response) -> None:
        """Raises unless the answer is a success, and the service's own."""
        if not response.is_success:
            error = from_response(response)
            self.is_made |= error.code != "unexpected_answer" and not isinstance(error, TEMPORARY)
            raise error
        if _has_type(response, "text/html"):
            kind = ConnectionFailed if self.is_made else QuatroError
            detail = f"{response.url.host} answered with a web page; is this a Quatro server?"
            raise kind("unexpected_answer", detail)
        self.is_made, self.clocks = True, (response.headers.get("Date", ""), time.time())

    def server_time(self) -> float:
        date, ours = self.clocks
        try:
            behind = parsedate_to_datetime(date).timestamp() - ours
        except ValueError:
            return time.time()
        # A Date has whole seconds, so our clock is taken as right while it is within that second.
        return time.time() + min(max(0, behind), behind + 1)


@dataclass
class _Retries:
    contact: Contact
    limit: float
    failures: int = 0

    def pause_after(self, failure: Failure) -> float:
        """Seconds until the next try. Raises the error if there is to be none."""
        error = failure if isinstance(failure, QuatroError) else self._unanswered(failure)
        asked: float = getattr(error, "retry_after", None) or 0
        self.failures += 1
        may_pass = isinstance(error, TEMPORARY) and asked <= LONGEST_RETRY_AFTER
        is_penalty = isinstance(error, RateLimited) and error.is_for_no_shows
        if not may_pass or is_penalty or self.failures > self.limit:
            raise error from None
        # By the fourth, about a second has passed, so it is more than a blip.
        if self.failures == 4 or (self.failures == 1 and not self.contact.is_made):
            log.warning("%s. Still trying.", error.detail.rstrip("?."))
        backoff = min(LONGEST_BACKOFF, 0.1 * 2.0 ** min(self.failures, 10))
        # Not the shared generator: a bot may have seeded that one.
        return max(asked, backoff * random.SystemRandom().uniform(0.5, 1))

    def _unanswered(self, failure: httpx2.RequestError) -> ConnectionFailed:
        cause = f"{type(failure).__name__}: {failure}".removesuffix(": ")
        said = f"No answer from {failure.request.url.netloc.decode()} ({cause})"
        if not self.contact.is_made and _is_misconfigured(failure):
            advice = "check the URL, its certificate and any proxy"
            raise ConnectionFailed("connection_failed", f"{said}; {advice}") from None
        return ConnectionFailed("connection_failed", f"{said}; is the service running there?")


@dataclass(repr=False)
class _GameStream:
    """Where a game's stream has got to, across its connections."""

    options: dict[str, Any]
    retries: _Retries
    restart: bool
    is_over: bool = False

    def opened(self, response: httpx2.Response) -> None:
        self.is_over = response.status_code == 204
        if _has_type(response, "text/event-stream"):
            # The address has proved right, so from now on an outage is sat out, however long.
            self.retries.limit, self.retries.failures = math.inf, 0

    def take(self, data: str) -> Update:
        update = _decode(data, Update)
        self.options["params"]["after"] = update.game.version
        self.is_over = update.game.result is not None
        return update

    def pause_after(self, failure: Failure) -> float:
        if self.is_over:
            return 0
        if self.restart and self._is_ahead_of_game(failure):
            self.options["params"]["after"] = 0
            return 0
        return self.retries.pause_after(failure)

    def _is_ahead_of_game(self, failure: Failure) -> bool:
        if not isinstance(failure, InvalidRequest) or failure.status != 422:
            return False
        # Only a positive version can be ahead. Any other is the caller's mistake, or would loop.
        after = self.options["params"].get("after")
        return set(failure.errors) == {"after"} and isinstance(after, int) and after > 0


class _Lines:
    """Not httpx2's iter_lines, which also splits at characters that a JSON string may hold."""

    def __init__(self) -> None:
        self._rest = b""

    def take(self, chunk: bytes) -> Iterator[bytes]:
        *lines, self._rest = (self._rest + chunk).split(b"\n")
        return filter(bytes.strip, lines)

    def end(self) -> None:
        if self._rest.strip():
            raise ConnectionFailed("connection_failed", "The answer ends in the middle of a line")


@dataclass(repr=False, kw_only=True)
class _Base(Generic[Http]):
    http: Http
    url: str
    token: str | None
    timeout: float
    retries: float
    silence: float
    contact: Contact = field(default_factory=Contact)

    def _options(
        self,
        method: str,
        path: str,
        query: Fields | None,
        body: Fields | None = None,
        key: str | None = None,
    ) -> dict[str, Any]:
        """Arguments for httpx2. They fix the idempotency key, so make them once for all tries."""
        params, timeout = _given(query), self.timeout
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

    def _retries(self) -> _Retries:
        return _Retries(self.contact, self.retries)

    def _game_stream(self, path: str, query: Fields, restart: bool) -> _GameStream:
        options = self._options("GET", path, query) | {"timeout": self.silence}
        return _GameStream(options, self._retries(), restart)


class Transport(_Base[httpx2.Client]):
    def request(
        self,
        returns: TypeForm[Answer],
        method: str,
        path: str,
        *,
        query: Fields | None = None,
        body: Fields | None = None,
        key: str | None = None,
    ) -> Answer:
        options, retries = self._options(method, path, query, body, key), self._retries()
        while True:
            try:
                response = self.http.request(**options)
                self.contact.check(response)
                return _read(response, returns)
            except (httpx2.RequestError, QuatroError) as failure:
                pause = retries.pause_after(failure)
            time.sleep(pause)

    def lines(
        self, model: TypeForm[Answer], path: str, *, query: Fields | None = None
    ) -> Iterator[Answer]:
        options, retries = self._options("GET", path, query), self._retries()
        while True:
            lines = _Lines()
            try:
                with self.http.stream(**options) as response:
                    self._check(response)
                    for chunk in response.iter_bytes():
                        for line in lines.take(chunk):
                            retries.limit = 0  # another try would repeat items
                            yield _decode(line, model)
                lines.end()
                return
            except (httpx2.RequestError, QuatroError) as failure:
                pause = retries.pause_after(failure)
            time.sleep(pause)

    def updates(self, path: str, *, query: Fields, restart: bool) -> Iterator[Update]:
        stream = self._game_stream(path, query, restart)
        while True:
            pause = RECONNECT_SECONDS
            try:
                with self.http.stream(**stream.options) as response:
                    self._check(response)
                    stream.opened(response)
                    if stream.is_over:
                        return
                    for message in httpx2.EventSource(response, max_event_size=None):
                        if message.data:
                            yield stream.take(message.data)
            except (httpx2.RequestError, QuatroError) as failure:
                pause = stream.pause_after(failure)
            if stream.is_over:
                return
            time.sleep(pause)

    def _check(self, response: httpx2.Response) -> None:
        if not response.is_success:
            response.read()
        self.contact.check(response)


class AsyncTransport(_Base[httpx2.AsyncClient]):
    async def request(
        self,
        returns: TypeForm[Answer],
        method: str,
        path: str,
        *,
        query: Fields | None = None,
        body: Fields | None = None,
        key: str | None = None,
    ) -> Answer:
        options, retries = self._options(method, path, query, body, key), self._retries()
        while True:
            try:
                response = await self.http.request(**options)
                self.contact.check(response)
                return _read(response, returns)
            except (httpx2.RequestError, QuatroError) as failure:
                pause = retries.pause_after(failure)
            await asyncio.sleep(pause)

    async def lines(
        self, model: TypeForm[Answer], path: str, *, query: Fields | None = None
    ) -> AsyncIterator[Answer]:
        options, retries = self._options("GET", path, query), self._retries()
        while True:
            lines = _Lines()
            try:
                async with self.http.stream(**options) as response:
                    await self._check(response)
                    async for chunk in response.aiter_bytes():
                        for line in lines.take(chunk):
                            retries.limit = 0  # another try would repeat items
                            yield _decode(line, model)
                lines.end()
                return
            except (httpx2.RequestError, QuatroError) as failure:
                pause = retries.pause_after(failure)
            await asyncio.sleep(pause)

    async def updates(self, path: str, *, query: Fields, restart: bool) -> AsyncIterator[Update]:
        stream = self._game_stream(path, query, restart)
        while True:
            pause = RECONNECT_SECONDS
            try:
                async with self.http.stream(**stream.options) as response:
                    await self._check(response)
                    stream.opened(response)
                    if stream.is_over:
                        return
                    async for message in httpx2.EventSource(response, max_event_size=None):
                        if message.data:
                            yield stream.take(message.data)
            except (httpx2.RequestError, QuatroError) as failure:
                pause = stream.pause_after(failure)
            if stream.is_over:
                return
            await asyncio.sleep(pause)

    async def _check(self, response: httpx2.Response) -> None:
        if not response.is_success:
            await response.aread()
        self.contact.check(response)
