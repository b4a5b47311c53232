"""HTTP with retries, sync and async."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import httpx2

from quatro_sdk._contact import Contact
from quatro_sdk._reading import Answer, Following, FollowingGame, FollowingIds, Lines
from quatro_sdk._request import Request, pause
from quatro_sdk.errors import ConnectionFailed, QuatroError
from quatro_sdk.models import Update

if TYPE_CHECKING:
    from typing_extensions import TypeForm

Http = TypeVar("Http", httpx2.Client, httpx2.AsyncClient)


@dataclass(repr=False, kw_only=True)
class _Base(Generic[Http]):
    http: Http
    url: str
    token: str | None
    timeout: float
    retries: float
    silence: float
    contact: Contact

    def _options(self, request: Request, *, timeout: float) -> dict[str, Any]:
        return request.options(url=self.url, token=self.token, timeout=timeout)

    def _opened(self, following: Following[Answer], response: httpx2.Response) -> bool:
        self.contact.expect_events(response)
        return following.opened(response)


class Transport(_Base[httpx2.Client]):
    def _success(self, request: Request) -> httpx2.Response:
        options = self._options(request, timeout=self.timeout)
        failures = 0
        while True:
            try:
                response = self.http.request(**options)
                if response.is_success:
                    return response
                error: QuatroError = self.contact.refusal(response)
            except httpx2.RequestError as failure:
                error = self._failure(failure)
            failures += 1
            self._sleep(pause(error, failures, self.retries), error)

    def send(self, request: Request) -> None:
        response = self._success(request)
        self.contact.refuse_page(response)
        self.contact.note_success(response)

    def fetch(self, request: Request, model: TypeForm[Answer]) -> Answer:
        return self.contact.read(self._success(request), model)

    def text(self, request: Request) -> str:
        response = self._success(request)
        self.contact.note_success(response)
        return response.text

    def content(self, request: Request) -> bytes:
        response = self._success(request)
        self.contact.note_success(response)
        return response.content

    def lines(self, request: Request, model: TypeForm[Answer]) -> Iterator[Answer]:
        options = self._options(request, timeout=self.timeout)
        lines = Lines(model=model, retries=self.retries)
        while True:
            try:
                with self.http.stream(**options) as response:
                    if response.is_success:
                        self.contact.refuse_page(response)
                        self.contact.note_success(response)
                        for chunk in response.iter_bytes():
                            yield from lines.take(chunk)
                        error = lines.fault_at_end()
                    else:
                        response.read()
                        error = self.contact.refusal(response)
            except httpx2.RequestError as failure:
                error = self._failure(failure)
            if error is None:
                return
            self._sleep(lines.pause(error), error)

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
                        error = self.contact.refusal(response)
                    elif self._opened(following, response):
                        for message in httpx2.EventSource(response, max_event_size=None):
                            if (item := following.take(message)) is not None:
                                yield item
            except httpx2.RequestError as failure:
                error = self._failure(failure)
            if following.over:
                return
            self._sleep(following.pause(error), error)

    def _failure(self, error: httpx2.RequestError) -> ConnectionFailed:
        return self.contact.failure(error, timeout=self.timeout)

    def _sleep(self, seconds: float, error: QuatroError | None) -> None:
        self.contact.note_retry(error)
        time.sleep(seconds)


class AsyncTransport(_Base[httpx2.AsyncClient]):
    async def _success(self, request: Request) -> httpx2.Response:
        options = self._options(request, timeout=self.timeout)
        failures = 0
        while True:
            try:
                response = await self.http.request(**options)
                if response.is_success:
                    return response
                error: QuatroError = self.contact.refusal(response)
            except httpx2.RequestError as failure:
                error = await self._failure(failure)
            failures += 1
            await self._sleep(pause(error, failures, self.retries), error)

    async def send(self, request: Request) -> None:
        response = await self._success(request)
        self.contact.refuse_page(response)
        self.contact.note_success(response)

    async def fetch(self, request: Request, model: TypeForm[Answer]) -> Answer:
        return self.contact.read(await self._success(request), model)

    async def text(self, request: Request) -> str:
        response = await self._success(request)
        self.contact.note_success(response)
        return response.text

    async def content(self, request: Request) -> bytes:
        response = await self._success(request)
        self.contact.note_success(response)
        return response.content

    async def lines(self, request: Request, model: TypeForm[Answer]) -> AsyncIterator[Answer]:
        options = self._options(request, timeout=self.timeout)
        lines = Lines(model=model, retries=self.retries)
        while True:
            try:
                async with self.http.stream(**options) as response:
                    if response.is_success:
                        self.contact.refuse_page(response)
                        self.contact.note_success(response)
                        async for chunk in response.aiter_bytes():
                            for item in lines.take(chunk):
                                yield item
                        error = lines.fault_at_end()
                    else:
                        await response.aread()
                        error = self.contact.refusal(response)
            except httpx2.RequestError as failure:
                error = await self._failure(failure)
            if error is None:
                return
            await self._sleep(lines.pause(error), error)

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
                        error = self.contact.refusal(response)
                    elif self._opened(following, response):
                        async for message in httpx2.EventSource(response, max_event_size=None):
                            if (item := following.take(message)) is not None:
                                yield item
            except httpx2.RequestError as failure:
                error = await self._failure(failure)
            if following.over:
                return
            await self._sleep(following.pause(error), error)

    async def _failure(self, error: httpx2.RequestError) -> ConnectionFailed:
        if self.contact.is_made:
            return self.contact.failure(error, timeout=self.timeout)
        # It may probe the port, which blocks.
        return await asyncio.to_thread(self.contact.failure, error, timeout=self.timeout)

    async def _sleep(self, seconds: float, error: QuatroError | None) -> None:
        self.contact.note_retry(error)
        await asyncio.sleep(seconds)
