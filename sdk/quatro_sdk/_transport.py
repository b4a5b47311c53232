"""HTTP with retries, sync and async."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import httpx2
from pydantic import BaseModel, ValidationError

from quatro_sdk._request import Request, pause
from quatro_sdk.errors import ConnectionFailed, QuatroError, from_response
from quatro_sdk.models import Update

Answer = TypeVar("Answer", bound=BaseModel)
Http = TypeVar("Http", httpx2.Client, httpx2.AsyncClient)


def _read(content: bytes | str, model: type[Answer]) -> Answer:
    try:
        return model.model_validate_json(content)
    except ValidationError as error:
        # pydantic's own message would quote the answer, with any token in it.
        place = ".".join(map(str, error.errors()[0]["loc"])) or "its start"
        detail = f"The answer is not a {model.__name__} (at {place}); is this a Quatro server?"
        raise QuatroError("unexpected_answer", detail) from None


@dataclass(frozen=True, repr=False, kw_only=True)
class _Base(Generic[Http]):
    http: Http
    url: str
    token: str | None
    timeout: float
    retries: float
    silence: float

    def _failure(self, error: httpx2.RequestError) -> ConnectionFailed:
        host = httpx2.URL(self.url).netloc.decode()
        detail = f"No answer from {host} ({type(error).__name__}); is the service running there?"
        return ConnectionFailed("connection_failed", detail)


class _Following:
    """Where a stream has got to, across its connections."""

    def __init__(self, transport: _Base[Any], request: Request) -> None:
        self.options = request.options(
            url=transport.url, token=transport.token, timeout=transport.silence
        )
        self.over = False
        self._failures = 0
        self._retries = transport.retries

    def opened(self, response: httpx2.Response) -> bool:
        # The address has proved right, so from now on an outage is sat out, however long.
        self._failures, self._retries = 0, math.inf
        self.over = response.status_code == 204
        return not self.over

    def take(self, data: str) -> Update:
        update = _read(data, Update)
        self.options["params"]["after"] = update.game.version
        self.over = update.game.result is not None
        return update

    def pause(self, error: QuatroError | None) -> float:
        self._failures += 1
        return pause(error, self._failures, self._retries) if error else 0.2


class Transport(_Base[httpx2.Client]):
    def send(self, request: Request) -> bytes:
        options = request.options(url=self.url, token=self.token, timeout=self.timeout)
        failures = 0
        while True:
            try:
                response = self.http.request(**options)
                if response.is_success:
                    return response.content
                error: QuatroError = from_response(response)
            except httpx2.RequestError as failure:
                error = self._failure(failure)
            failures += 1
            time.sleep(pause(error, failures, self.retries))

    def fetch(self, request: Request, model: type[Answer]) -> Answer:
        return _read(self.send(request), model)

    def stream(self, request: Request) -> Iterator[Update]:
        following = _Following(self, request)
        while True:
            error: QuatroError | None = None
            try:
                with self.http.stream(**following.options) as response:
                    if not response.is_success:
                        response.read()
                        error = from_response(response)
                    elif following.opened(response):
                        for message in httpx2.EventSource(response, max_event_size=None):
                            if message.data:
                                yield following.take(message.data)
            except httpx2.RequestError as failure:
                error = self._failure(failure)
            if following.over:
                return
            time.sleep(following.pause(error))


class AsyncTransport(_Base[httpx2.AsyncClient]):
    async def send(self, request: Request) -> bytes:
        options = request.options(url=self.url, token=self.token, timeout=self.timeout)
        failures = 0
        while True:
            try:
                response = await self.http.request(**options)
                if response.is_success:
                    return response.content
                error: QuatroError = from_response(response)
            except httpx2.RequestError as failure:
                error = self._failure(failure)
            failures += 1
            await asyncio.sleep(pause(error, failures, self.retries))

    async def fetch(self, request: Request, model: type[Answer]) -> Answer:
        return _read(await self.send(request), model)

    async def stream(self, request: Request) -> AsyncIterator[Update]:
        following = _Following(self, request)
        while True:
            error: QuatroError | None = None
            try:
                async with self.http.stream(**following.options) as response:
                    if not response.is_success:
                        await response.aread()
                        error = from_response(response)
                    elif following.opened(response):
                        async for message in httpx2.EventSource(response, max_event_size=None):
                            if message.data:
                                yield following.take(message.data)
            except httpx2.RequestError as failure:
                error = self._failure(failure)
            if following.over:
                return
            await asyncio.sleep(following.pause(error))
