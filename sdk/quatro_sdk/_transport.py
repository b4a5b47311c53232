"""HTTP with retries, sync and async."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import httpx2

from quatro_sdk._reading import Answer, Following, FollowingGame, FollowingIds, Lines, read
from quatro_sdk._request import Request, pause
from quatro_sdk.errors import ConnectionFailed, QuatroError, from_response
from quatro_sdk.models import Update

if TYPE_CHECKING:
    from typing_extensions import TypeForm

Http = TypeVar("Http", httpx2.Client, httpx2.AsyncClient)


@dataclass(frozen=True, repr=False, kw_only=True)
class _Base(Generic[Http]):
    http: Http
    url: str
    token: str | None
    timeout: float
    retries: float
    silence: float

    def _options(self, request: Request, *, timeout: float) -> dict[str, Any]:
        return request.options(url=self.url, token=self.token, timeout=timeout)

    def _failure(self, error: httpx2.RequestError) -> ConnectionFailed:
        host = httpx2.URL(self.url).netloc.decode()
        detail = f"No answer from {host} ({type(error).__name__}); is the service running there?"
        return ConnectionFailed("connection_failed", detail)


class Transport(_Base[httpx2.Client]):
    def send(self, request: Request) -> httpx2.Response:
        options = self._options(request, timeout=self.timeout)
        failures = 0
        while True:
            try:
                response = self.http.request(**options)
                if response.is_success:
                    return response
                error: QuatroError = from_response(response)
            except httpx2.RequestError as failure:
                error = self._failure(failure)
            failures += 1
            time.sleep(pause(error, failures, self.retries))

    def fetch(self, request: Request, model: TypeForm[Answer]) -> Answer:
        return read(self.content(request), model)

    def text(self, request: Request) -> str:
        return self.send(request).text

    def content(self, request: Request) -> bytes:
        return self.send(request).content

    def lines(self, request: Request, model: TypeForm[Answer]) -> Iterator[Answer]:
        options = self._options(request, timeout=self.timeout)
        lines = Lines(model=model, retries=self.retries)
        while True:
            try:
                with self.http.stream(**options) as response:
                    if response.is_success:
                        for chunk in response.iter_bytes():
                            yield from lines.take(chunk)
                        error = lines.fault_at_end()
                    else:
                        response.read()
                        error = from_response(response)
            except httpx2.RequestError as failure:
                error = self._failure(failure)
            if error is None:
                return
            time.sleep(lines.pause(error))

    def updates(self, request: Request, *, restart: bool) -> Iterator[Update]:
        options = self._options(request, timeout=self.silence)
        return self._follow(FollowingGame(options, retries=self.retries, restart=restart))

    def messages(self, request: Request, model: TypeForm[Answer]) -> Iterator[Answer]:
        options = self._options(request, timeout=self.silence)
        return self._follow(FollowingIds(options, model=model, retries=self.retries))

    def _follow(self, following: Following[Answer]) -> Iterator[Answer]:
        while True:
            error: QuatroError | None = None
            try:
                with self.http.stream(**following.options) as response:
                    if not response.is_success:
                        response.read()
                        error = from_response(response)
                    elif following.opened(response):
                        for message in httpx2.EventSource(response, max_event_size=None):
                            if (item := following.take(message)) is not None:
                                yield item
            except httpx2.RequestError as failure:
                error = self._failure(failure)
            if following.over:
                return
            time.sleep(following.pause(error))


class AsyncTransport(_Base[httpx2.AsyncClient]):
    async def send(self, request: Request) -> httpx2.Response:
        options = self._options(request, timeout=self.timeout)
        failures = 0
        while True:
            try:
                response = await self.http.request(**options)
                if response.is_success:
                    return response
                error: QuatroError = from_response(response)
            except httpx2.RequestError as failure:
                error = self._failure(failure)
            failures += 1
            await asyncio.sleep(pause(error, failures, self.retries))

    async def fetch(self, request: Request, model: TypeForm[Answer]) -> Answer:
        return read(await self.content(request), model)

    async def text(self, request: Request) -> str:
        return (await self.send(request)).text

    async def content(self, request: Request) -> bytes:
        return (await self.send(request)).content

    async def lines(self, request: Request, model: TypeForm[Answer]) -> AsyncIterator[Answer]:
        options = self._options(request, timeout=self.timeout)
        lines = Lines(model=model, retries=self.retries)
        while True:
            try:
                async with self.http.stream(**options) as response:
                    if response.is_success:
                        async for chunk in response.aiter_bytes():
                            for item in lines.take(chunk):
                                yield item
                        error = lines.fault_at_end()
                    else:
                        await response.aread()
                        error = from_response(response)
            except httpx2.RequestError as failure:
                error = self._failure(failure)
            if error is None:
                return
            await asyncio.sleep(lines.pause(error))

    def updates(self, request: Request, *, restart: bool) -> AsyncIterator[Update]:
        options = self._options(request, timeout=self.silence)
        return self._follow(FollowingGame(options, retries=self.retries, restart=restart))

    def messages(self, request: Request, model: TypeForm[Answer]) -> AsyncIterator[Answer]:
        options = self._options(request, timeout=self.silence)
        return self._follow(FollowingIds(options, model=model, retries=self.retries))

    async def _follow(self, following: Following[Answer]) -> AsyncIterator[Answer]:
        while True:
            error: QuatroError | None = None
            try:
                async with self.http.stream(**following.options) as response:
                    if not response.is_success:
                        await response.aread()
                        error = from_response(response)
                    elif following.opened(response):
                        async for message in httpx2.EventSource(response, max_event_size=None):
                            if (item := following.take(message)) is not None:
                                yield item
            except httpx2.RequestError as failure:
                error = self._failure(failure)
            if following.over:
                return
            await asyncio.sleep(following.pause(error))
