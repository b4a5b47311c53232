"""The job that makes a delivery. One event loop waits on all receivers, so none holds a thread."""

import asyncio
import logging
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from quatro.store.durability import durably
from quatro.store.failures import StorageUnavailable
from quatro.store.queues import Job, Lease
from quatro.webhooks import protocol
from quatro.webhooks.addresses import Networks
from quatro.webhooks.deliveries import Deliveries, Delivery
from quatro.webhooks.sending import Failed, Sender, WebhookAnswer

Result = TypeVar("Result")

RENEW_SECONDS = 2
MOST_HELD = 1000  # of one client's deliveries, in flight or waiting for their turn

log = logging.getLogger(__name__)


class Courier:
    def __init__(self, deliveries: Deliveries, networks: Networks) -> None:
        self._deliveries = deliveries
        self._networks = networks
        self._held = Counter[str]()
        self._one_at_a_time = WeakValueDictionary[Job, asyncio.Lock]()
        self._tasks: set[asyncio.Task[None]] = set()
        # Few, since each competes with the clocks' thread for the interpreter.
        self._for_redis = ThreadPoolExecutor(2, "webhooks")

    def take(self, lease: Lease) -> None:
        """The handler. If the process dies after this has returned, the lease lapses."""
        if delivery := self._deliveries.due(lease):
            self._loop.call_soon_threadsafe(self._begin, lease, delivery)

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        loop = asyncio.new_event_loop()
        loop.set_default_executor(ThreadPoolExecutor(256, "lookups"))
        self._sender = Sender(self._networks)
        threading.Thread(target=loop.run_forever, name="webhooks", daemon=True).start()
        return loop

    def _begin(self, lease: Lease, delivery: Delivery) -> None:
        task = asyncio.create_task(self._hold(lease, delivery))
        self._tasks.add(task)  # the loop keeps only a weak reference
        task.add_done_callback(self._tasks.discard)

    async def _hold(self, lease: Lease, delivery: Delivery) -> None:
        client, renewing = delivery.webhook.client, asyncio.create_task(self._keep(lease))
        self._held[client] += 1
        try:
            async with self._one_at_a_time.setdefault(lease.job, asyncio.Lock()):
                await self._deliver(lease, delivery)
        except StorageUnavailable as error:
            facts = {"thread": "webhook", "cause": error.cause}
            log.warning("Redis is unavailable", extra={"facts": facts})
        except Exception:
            log.exception("A job failed", extra={"facts": {"kind": "webhook"}})
        finally:
            renewing.cancel()
            self._held -= Counter([client])

    async def _deliver(self, lease: Lease, delivery: Delivery) -> None:
        webhook, deliveries = delivery.webhook, self._deliveries
        outcome: WebhookAnswer | Failed
        try:
            if self._held[webhook.client] > MOST_HELD:
                raise Failed("Too many deliveries for its address were waiting")
            async with self._sender.reserve(webhook.url, webhook.client) as destination:
                # The game may have moved on while this waited.
                if not (written := await self._in_thread(deliveries.write, lease, webhook.id)):
                    return
                delivery, body = written
                headers = protocol.build_headers(delivery.id, body, webhook.secret)
                outcome = await self._sender.post(destination, body, headers)
        except Failed as failure:
            outcome = failure
        await self._in_thread(deliveries.settle, delivery, outcome)

    async def _keep(self, lease: Lease) -> None:
        with suppress(StorageUnavailable):
            await asyncio.sleep(RENEW_SECONDS)
            while await self._in_thread(lease.renew):
                await asyncio.sleep(RENEW_SECONDS)

    async def _in_thread(self, work: Callable[..., Result], *arguments: Any) -> Result:
        def run() -> Result:
            with durably():
                return work(*arguments)

        return await asyncio.get_running_loop().run_in_executor(self._for_redis, run)
