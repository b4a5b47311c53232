import asyncio
import inspect
import os
import socket
import time
from contextlib import ExitStack
from types import SimpleNamespace

import httpx2
import pytest

from quatro_sdk import AsyncQuatro, Quatro
from tests.sdk.peers import Peer


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between tries, which take no time. Endless tries fail the test."""
    taken = []

    def sleep(seconds):
        taken.append(seconds)
        assert len(taken) < 30, "It should have given up"

    async def async_sleep(seconds):
        sleep(seconds)

    # Only the SDK's own, since the helpers that wait for a server sleep too.
    monkeypatch.setattr("quatro_sdk._transport.time", SimpleNamespace(sleep=sleep, time=time.time))
    monkeypatch.setattr("quatro_sdk._transport.asyncio", SimpleNamespace(sleep=async_sleep))
    return taken


@pytest.fixture
def peer():
    with ExitStack() as peers:
        yield lambda reply, **options: peers.enter_context(Peer(reply, **options))


@pytest.fixture
def names(monkeypatch):
    """Stands in for the resolver, with no proxy set. A name with no error here is 127.0.0.1."""
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(variable)
    errors, resolve = {}, socket.getaddrinfo

    def getaddrinfo(host, *arguments, **options):
        if error := errors.get(host.decode() if isinstance(host, bytes) else host):
            raise socket.gaierror(error, "injected")
        return resolve("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return errors


class Side:
    """Makes sync or async clients, and finishes a call of either."""

    def __init__(self, kind, runner):
        self._kind, self._runner = kind, runner
        self.clients, self.requests = [], []

    def client(self, *arguments, **options):
        self.clients.append(self._kind(*arguments, **options))
        return self.clients[-1]

    def answered_by(self, *responses, **options):
        """A client whose answers are canned. What it sends goes in `requests`."""
        left = list(responses)

        def answer(request):
            self.requests.append(request)
            return left.pop(0)

        http = httpx2.Client if self._kind is Quatro else httpx2.AsyncClient
        return self.client(http=http(transport=httpx2.MockTransport(answer)), **options)

    def finish(self, called, receive=lambda item: None):
        """The answer, or a list of its items, each of which is passed to `receive` as it comes."""
        items = []

        async def drain():
            async for item in called:
                items.append(item)
                receive(item)

        if inspect.isasyncgen(called):
            self._runner.run(drain())
        elif inspect.isgenerator(called):
            for item in called:
                items.append(item)
                receive(item)
        else:
            return self._runner.run(called) if inspect.iscoroutine(called) else called
        return items


@pytest.fixture(params=[Quatro, AsyncQuatro], ids=["sync", "async"])
def side(request):
    with asyncio.Runner() as runner:
        side = Side(request.param, runner)
        yield side
        for client in side.clients:
            side.finish(client.close())
