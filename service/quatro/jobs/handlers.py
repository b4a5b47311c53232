"""This module dispatches a job to its handler, and decides what becomes of a job that fails."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from quatro.errors import Damaged, TooNew
from quatro.store.failures import StorageUnavailable
from quatro.store.queues import JobKind, Lease

Handler: TypeAlias = Callable[[Lease], None]
"""A function that does one leased job.

It may run twice, or die at any point. Its job falls due again until it is finished or rescheduled.
"""

BulkHandler: TypeAlias = Callable[[Sequence[Lease]], Sequence[Lease]]
"""A function that does several jobs of one kind together, and returns those that it has left."""

DAMAGED_RETRY_MS = 60_000

log = logging.getLogger(__name__)


class Handlers:
    """Maps each kind of job to the function that handles it."""

    def __init__(
        self, by_kind: Mapping[JobKind, Handler], in_bulk: Mapping[JobKind, BulkHandler] = {}
    ) -> None:
        self.kinds = list(by_kind)
        self.in_bulk = in_bulk
        self._by_name = {kind.name: handler for kind, handler in by_kind.items()}
        if len(self._by_name) != len(by_kind):
            raise ValueError("Two kinds of job have one name")

    def run_many(self, kind: JobKind, leases: Sequence[Lease]) -> None:
        """Run leased jobs of one kind: together if it has a bulk handler, and the rest singly."""
        if len(leases) > 1 and kind in self.in_bulk:
            leases = self.in_bulk[kind](leases)
        for lease in leases:
            self.run(lease)

    def run(self, lease: Lease) -> None:
        """Run the handler for a leased job, and log any failure except StorageUnavailable.

        A job that fails keeps its lease, so it falls due again later without holding up other jobs.
        """
        handler = self._by_name[lease.job.kind_name]
        facts = {"facts": {"queue": lease.job.queue.name, "kind": lease.job.kind_name}}
        try:
            handler(lease)
        except StorageUnavailable:
            raise
        except TooNew:
            log.info("A job is left for a newer release", extra=facts)
        except Damaged:
            log.warning("A job waits until its record is mended", extra=facts)
            lease.postpone(DAMAGED_RETRY_MS)
        except Exception:
            log.exception("A job failed", extra=facts)
