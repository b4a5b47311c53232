"""The table of handlers, and what becomes of a job that fails."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeAlias

from quatro.errors import Damaged, TooNew
from quatro.jobs.job import Kind
from quatro.jobs.lanes import Lane
from quatro.jobs.schedule import Lease
from quatro.store.connection import Unavailable

Handler: TypeAlias = Callable[[Lease], None]
"""It may run twice, or die at any point. Its job comes again until it is finished or replaced."""

DAMAGED_MILLISECONDS = 60_000

log = logging.getLogger(__name__)


class Handlers:
    def __init__(self, by_kind: Mapping[Kind, Handler]) -> None:
        self._by_name = {kind.name: handler for kind, handler in by_kind.items()}
        if len(self._by_name) != len(by_kind):
            raise ValueError("Two kinds of job have one name")

    def run(self, lease: Lease) -> None:
        """A job that fails keeps its lease, and so comes round again without holding up others."""
        handler = self._by_name.get(lease.job.kind_name)
        if handler is None:
            return  # a newer release's, whose workers will get their turn at it
        facts = {"facts": {"lane": lease.job.lane.name, "kind": lease.job.kind_name}}
        try:
            handler(lease)
        except Unavailable:
            raise
        except TooNew:
            log.info("A job is left for a newer release", extra=facts)
        except Damaged:
            log.warning("A job waits until its record is mended", extra=facts)
            lease.put_off(DAMAGED_MILLISECONDS)
        except Exception:
            log.exception("A job failed", extra=facts)


@contextmanager
def surviving(lane: Lane, stop: threading.Event) -> Iterator[None]:
    """Around each look at a lane, so that nothing but `stop` ends its loop."""
    try:
        yield
    except Unavailable as error:
        facts = {"lane": lane.name, "cause": error.cause}
        log.warning("Redis is unavailable", extra={"facts": facts})
        stop.wait(0.5)
    except Exception:
        log.exception("A lane failed", extra={"facts": {"lane": lane.name}})
        stop.wait(0.5)
