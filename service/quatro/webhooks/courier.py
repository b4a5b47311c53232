"""This module runs the job that makes a webhook delivery.

One event loop waits on all the receivers, so that no receiver holds a thread.
"""

import asyncio
import logging
import math
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from time import monotonic
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from quatro.store.durability import durably
from quatro.store.failures import StorageUnavailable
from quatro.store.queues import Job, Lease
from quatro.webhooks import protocol
from quatro.webhooks.addresses import Networks
from quatro.webhooks.deliveries import Deliveries, Delivery
from quatro.webhooks.outcomes import Outcome, OutcomeRecorder
from quatro.webhooks.sending import DeliveryFailed, Sender
from quatro.webhooks.slots import Claimant, DeliverySlots

Result = TypeVar("Result")

RENEW_INTERVAL_SECONDS = 2
# These count deliveries that are in flight or waiting for a slot. Any more are left in their queue.
MAX_PENDING_PER_CLIENT, MAX_PENDING_PER_WEBHOOK = 1000, 250

log = logging.getLogger(__name__)


class Courier:
    """Makes webhook deliveries on a background asyncio loop, and keeps their leases meanwhile."""

    def __init__(
        self, deliveries: Deliveries, recorder: OutcomeRecorder, networks: Networks
    ) -> None:
        self._deliveries = deliveries
        self._recorder = recorder
        self._slots = DeliverySlots()
        self._networks = networks
        self._pending = Counter[str | tuple[str, str]]()  # The keys are addresses and webhooks.
        self._job_locks = WeakValueDictionary[Job, asyncio.Lock]()
        self._tasks: set[asyncio.Task[None]] = set()
        # There are few threads, since each competes with the clocks' thread for the interpreter.
        self._redis_threads = ThreadPoolExecutor(2, "webhooks")

    def handle(self, lease: Lease) -> None:
        """Start the job's delivery on the event loop, if one is due, and return without waiting.

        If the process dies after this has returned, the lease lapses and the job falls due again.
        """
        if delivery := self._deliveries.find_due(lease):
            self._loop.call_soon_threadsafe(self._start_task, lease, delivery)

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        """Return the event loop for deliveries, starting it and its thread on first use."""
        loop = asyncio.new_event_loop()
        loop.set_default_executor(ThreadPoolExecutor(256, "lookups"))
        self._sender = Sender(self._networks)
        threading.Thread(target=loop.run_forever, name="webhooks", daemon=True).start()
        return loop

    def _start_task(self, lease: Lease, delivery: Delivery) -> None:
        """Start a task that makes this delivery. This must be called on the event loop."""
        task = asyncio.create_task(self._run_job(lease, delivery))
        self._tasks.add(task)  # The loop keeps only a weak reference to a task.
        task.add_done_callback(self._tasks.discard)

    async def _run_job(self, lease: Lease, delivery: Delivery) -> None:
        """Make a delivery while renewing its lease, and log any error instead of raising it.

        Two deliveries for the same job never run at once. If too many are pending, this does
        nothing, so that the lease lapses and the job falls due again.
        """
        client, pending = delivery.target.client, self._pending
        webhook = (client, _owner_of(delivery))
        if pending[client] >= MAX_PENDING_PER_CLIENT or pending[webhook] >= MAX_PENDING_PER_WEBHOOK:
            return
        pending.update([client, webhook])
        renewing = asyncio.create_task(self._keep_renewing(lease))
        try:
            async with self._job_locks.setdefault(lease.job, asyncio.Lock()):
                await self._deliver(lease, delivery)
        except StorageUnavailable as error:
            facts = {"thread": "webhook", "cause": error.cause}
            log.warning("Redis is unavailable", extra={"facts": facts})
        except Exception:
            log.exception("A job failed", extra={"facts": {"kind": "webhook"}})
        finally:
            renewing.cancel()
            pending -= Counter([client, webhook])

    async def _deliver(self, lease: Lease, delivery: Delivery) -> None:
        """Wait for a free slot, post to the webhook, and record the answer or failure."""
        target = delivery.target
        try:
            destination = await self._sender.look_up(target.url, target.client)
        except DeliveryFailed as failure:
            await self._in_redis_thread(self._recorder.record, delivery, failure, 0)
            return
        claimant = Claimant(target.client, _owner_of(delivery), destination.host)
        async with self._slots.hold(claimant, delivery.game.deadline or math.inf):
            # The message is built only now, since the game may have changed during the wait.
            message = await self._in_redis_thread(self._deliveries.build_message, lease, target.id)
            if message is None:
                return
            headers = protocol.build_headers(message.delivery.id, message.body, target.secret)
            sent_at = monotonic()
            outcome: Outcome
            try:
                outcome = await self._sender.post(
                    destination, message.body, headers, seconds=message.seconds
                )
            except DeliveryFailed as failure:
                outcome = failure
            receiver_ms = int(1000 * (monotonic() - sent_at))
        await self._in_redis_thread(self._recorder.record, message.delivery, outcome, receiver_ms)

    async def _keep_renewing(self, lease: Lease) -> None:
        """Renew the lease at intervals, until it is lost or Redis is unavailable."""
        with suppress(StorageUnavailable):
            await asyncio.sleep(RENEW_INTERVAL_SECONDS)
            while await self._in_redis_thread(lease.renew):
                await asyncio.sleep(RENEW_INTERVAL_SECONDS)

    async def _in_redis_thread(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Call a function that blocks on Redis in the thread pool, and return its result."""

        def run() -> Result:
            with durably():
                return work(*arguments)

        return await asyncio.get_running_loop().run_in_executor(self._redis_threads, run)


def _owner_of(delivery: Delivery) -> str:
    """Return what tells a delivery's webhook from its address's others: a player, or else a URL."""
    return delivery.owner.standing.name if delivery.owner else delivery.target.url
