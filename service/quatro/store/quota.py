"""What each address has stored, and who may store more as Redis's memory runs short.

The heaviest addresses are refused first, and new things before running games. Nothing is dropped
to make room.
"""

import logging
import threading
from collections import Counter
from contextlib import AbstractContextManager, suppress
from time import monotonic
from typing import Literal, TypeAlias

from quatro.settings import Settings
from quatro.store import keys
from quatro.store.billing import billed_to
from quatro.store.clock import DAY_MS, Clock
from quatro.store.connection import Connection, Script
from quatro.store.durability import without_replicas
from quatro.store.failures import StorageFull, StorageUnavailable
from quatro.store.memory import MemoryUsage, fullest_node_usage

Purpose: TypeAlias = Literal["new", "running", "exempt"]
"""Of a change: to begin something, to play on, or one that is never refused.

An exempt change, such as resigning, must add only a little to what was admitted earlier, however
often it is repeated.
"""

# Shares of the limit.
SHORT, VERY_SHORT, FULL_FRACTION = 0.75, 0.85, 0.92
HEAVY = 0.05  # what one address may have stored when memory first runs short, and begin more

NEWCOMER_BYTES = 200_000

MEMORY_CHECK_SECONDS = 0.1
FLUSH_SECONDS = 1.0
RETRY_SECONDS = 10
WARN_SECONDS = 30

_WEIGH = Script("weigh")

log = logging.getLogger(__name__)


class OverQuota(StorageFull):
    def __init__(self, purpose: Purpose, is_for_all: bool) -> None:
        what = "new games, seats and names" if purpose == "new" else "moves"
        whose = "" if is_for_all else " from an address that has stored as much as yours"
        super().__init__("MemoryIsShort", f"is full for {what}{whose}")
        self.retry_after = RETRY_SECONDS


def allowance_bytes(memory: MemoryUsage, purpose: Purpose) -> float:
    """The most that an address may have stored so far, and still store more."""
    if memory.share < SHORT or purpose == "exempt":
        return float("inf")
    if purpose == "running":  # so one address takes at most a quarter of what it finds free
        return max(NEWCOMER_BYTES, (memory.limit - memory.used) / 3)
    if memory.share >= FULL_FRACTION:
        return -1
    left = max(0.0, VERY_SHORT - memory.share) / (VERY_SHORT - SHORT)
    return max(NEWCOMER_BYTES, left * HEAVY * memory.limit)


class Quota:
    """Each process adds up its charges for a second, so that a move needs no further command."""

    def __init__(self, connection: Connection, clock: Clock, settings: Settings) -> None:
        self._connection = connection
        self._clock = clock
        # An address's charges fade as its games expire.
        self._fades_in = max(1, int((settings.keep_days or 365) * DAY_MS))
        self._memory, self._ask_at = MemoryUsage(used=0, limit=0), 0.0
        self._warn_at = 0.0
        self._unsent = Counter[str]()
        self._lock = threading.Lock()

    def charging(self, client: str, purpose: Purpose) -> AbstractContextManager[None]:
        """Return a context whose writes are charged to that address, or with '' to no one."""
        return billed_to(_Payer(self, client, purpose))

    def admit(self, client: str, purpose: Purpose) -> None:
        self._look_at_memory()
        most = allowance_bytes(self._memory, purpose)
        if most < 0:
            raise OverQuota(purpose, is_for_all=True)
        if most < float("inf") and self._send(client) > most:
            raise OverQuota(purpose, is_for_all=False)

    def charge(self, client: str, size: int) -> None:
        if not client or not self._memory.limit:
            return
        with self._lock:
            if not self._unsent:
                timer = threading.Timer(FLUSH_SECONDS, self.flush)
                timer.daemon = True
                timer.start()
            self._unsent[client] += size

    def flush(self) -> None:
        with self._lock:
            unsent, self._unsent = self._unsent, Counter()
        with suppress(
            StorageUnavailable
        ):  # a second's charges are lost, and the heartbeat says why
            for client, size in unsent.items():
                self._weigh(client, size)

    def _send(self, client: str) -> int:
        with self._lock:
            size = self._unsent.pop(client, 0)
        return self._weigh(client, size)

    def _weigh(self, client: str, size: int) -> int:
        key, now = keys.limit("weight", client), self._clock.now()
        with without_replicas():
            return int(self._connection.run(_WEIGH, [key], now, size, self._fades_in))

    def _look_at_memory(self) -> None:
        if (now := monotonic()) < self._ask_at:
            return
        self._ask_at = now + MEMORY_CHECK_SECONDS
        try:
            self._memory = fullest_node_usage(self._connection)
        except StorageUnavailable as error:
            if self._connection.is_total_outage(error):
                raise
        if self._memory.share >= SHORT and now >= self._warn_at:
            self._warn_at = now + WARN_SECONDS
            facts = {"percent": round(100 * self._memory.share)}
            log.warning(
                "Redis's memory is short, so new games may be refused", extra={"facts": facts}
            )


class _Payer:
    """It is asked once, so that a change of several writes is not refused halfway."""

    def __init__(self, quota: Quota, client: str, purpose: Purpose) -> None:
        self._quota = quota
        self._client = client
        self._purpose = purpose
        self._is_admitted = False
        self.is_exempt = purpose == "exempt"

    def admit(self) -> None:
        if not self._is_admitted:
            self._quota.admit(self._client, self._purpose)
            self._is_admitted = True

    def charge(self, size: int) -> None:
        self._quota.charge(self._client, size)
