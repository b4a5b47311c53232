import asyncio
import inspect
import os
import socket
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from quatro_sdk import AsyncQuatro, Quatro, _transport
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

    monkeypatch.setattr(_transport, "time", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(
        _transport, "asyncio", SimpleNamespace(sleep=async_sleep, to_thread=asyncio.to_thread)
    )
    return taken


@pytest.fixture
def peer():
    with ExitStack() as peers:
        yield lambda *replies, **options: peers.enter_context(Peer(*replies, **options))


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


@pytest.fixture(params=[Quatro, AsyncQuatro], ids=["sync", "async"])
def side(request):
    """Makes a sync or an async client, and finishes a call of either."""
    with asyncio.Runner() as runner:
        clients = []

        def client(*arguments, **options):
            clients.append(request.param(*arguments, **options))
            return clients[-1]

        async def drain(items):
            return [item async for item in items]

        def finish(called):
            if inspect.isasyncgen(called):
                called = drain(called)
            if inspect.iscoroutine(called):
                return runner.run(called)
            return list(called) if inspect.isgenerator(called) else called

        yield SimpleNamespace(client=client, finish=finish, is_sync=request.param is Quatro)
        for made in clients:
            finish(made.close())
