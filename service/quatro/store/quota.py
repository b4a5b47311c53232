"""Tracks what each address has stored, and decides who may store more as memory runs short.

The heaviest addresses are refused first, and new things are refused before running games. Room is
set aside for each game as it is admitted, so that it can be finished. Nothing is dropped to make
room.
"""

import logging
import math
import threading
from collections import Counter
from contextlib import AbstractContextManager, suppress
from time import monotonic
from typing import Literal, TypeAlias

from quatro.settings import Settings
from quatro.store import keys
from quatro.store.billing import Payer, billed_to, current_payer
from quatro.store.clock import DAY_MS, Clock
from quatro.store.connection import Connection, Script
from quatro.store.durability import without_replicas
from quatro.store.failures import StorageFull, StorageUnavailable
from quatro.store.memory import MemoryUsage, fullest_node_usage

Purpose: TypeAlias = Literal["new", "running", "exempt"]
"""What a change is for: beginning something, playing on, or something that is never refused.

An exempt change, such as a move or resigning, must stay within the room that was set aside, or add
only a little, however often it is repeated.
"""

# These are fractions of Redis's memory limit.
SHORT_FRACTION, VERY_SHORT_FRACTION, FULL_FRACTION = 0.75, 0.85, 0.92
# When memory first runs short, an address that has stored up to this fraction of the limit may
# still begin new things.
HEAVY_ADDRESS_FRACTION = 0.05

MIN_ALLOWANCE_BYTES = 200_000  # No allowance is smaller, until Redis is full.

# Once the memory in use and the room that is set aside would together be short, one address's games
# may hold this fraction of the limit, but never less than the minimum.
RESERVED_FRACTION, MIN_RESERVED_BYTES = 0.02, 500_000

MEMORY_CHECK_SECONDS = 0.1
FLUSH_SECONDS = 1.0
RETRY_AFTER_SECONDS = 10
WARN_INTERVAL_SECONDS = 30

_ADD_USAGE, _RESERVE = Script("add_usage"), Script("reserve")

log = logging.getLogger(__name__)


class OverQuota(StorageFull):
    """A write is refused because memory is short, for everyone or for this address."""

    def __init__(self, purpose: Purpose, is_for_all: bool) -> None:
        what = "new games, seats and names" if purpose == "new" else "moves"
        whose = "" if is_for_all else " from an address that has stored as much as yours"
        super().__init__("MemoryIsShort", f"is full for {what}{whose}")
        self.retry_after = RETRY_AFTER_SECONDS


def allowance_bytes(memory: MemoryUsage, purpose: Purpose) -> float:
    """Return the most that an address may already have stored, and still store more.

    This is infinite while memory is plentiful, and -1 if no address may store more.
    """
    if memory.fraction_used < SHORT_FRACTION or purpose == "exempt":
        return float("inf")
    # One address can thus take at most a quarter of the memory that it finds free.
    if purpose == "running":
        return max(MIN_ALLOWANCE_BYTES, (memory.limit - memory.used) / 3)
    if memory.fraction_used >= FULL_FRACTION:
        return -1
    headroom = max(0.0, VERY_SHORT_FRACTION - memory.fraction_used) / (
        VERY_SHORT_FRACTION - SHORT_FRACTION
    )
    return max(MIN_ALLOWANCE_BYTES, headroom * HEAVY_ADDRESS_FRACTION * memory.limit)


class Quota:
    """Charges each address for the bytes that it stores, and refuses those over their allowance.

    Each process adds up its charges for a second, so that a move needs no further command.
    """

    def __init__(self, connection: Connection, clock: Clock, settings: Settings) -> None:
        self._connection = connection
        self._clock = clock
        # An address's charges fade as its games expire.
        self._fade_ms = max(1, int((settings.keep_days or 365) * DAY_MS))
        self._memory, self._next_check_at = MemoryUsage(used=0, limit=0), 0.0
        self._next_warning_at = 0.0
        self._unsent = Counter[str]()
        self._lock = threading.Lock()

    def charging(self, client: str, purpose: Purpose) -> AbstractContextManager[None]:
        """Return a context whose writes are charged to that address, or with '' to no one."""
        return billed_to(_AddressPayer(self, client, purpose))

    def admit(self, client: str, purpose: Purpose) -> None:
        """Raise OverQuota if this address may not store more for this purpose."""
        self._refresh_memory()
        allowance = allowance_bytes(self._memory, purpose)
        if allowance < 0:
            raise OverQuota(purpose, is_for_all=True)
        if allowance < float("inf") and self._flush_client(client) > allowance:
            raise OverQuota(purpose, is_for_all=False)

    def has_room(self, client: str, purpose: Purpose) -> bool:
        """Return True if this address may store more for this purpose."""
        try:
            self.admit(client, purpose)
        except OverQuota:
            return False
        return True

    def substitute_payer(self, client: str) -> Payer:
        """Return a payer that is admitted as the present one is, but that charges `client`."""
        return _SubstitutePayer(self, client, current_payer())

    def reserve(self, client: str, size: int) -> None:
        """Set `size` bytes aside for an address's new game, or raise OverQuota.

        Unlike a charge, this is sent at once, because a burst of games can promise far more memory
        than it takes.
        """
        if payer := current_payer():
            payer.admit()
        if not self._change_reserved(client, size):
            raise OverQuota("new", is_for_all=False)

    def release(self, client: str, size: int, reserved_at: int) -> None:
        """Give back the room that `reserve` set aside."""
        self._change_reserved(client, -self._faded(size, reserved_at))

    def refund(self, client: str, size: int, charged_at: int) -> None:
        """Give back what is left of an earlier charge, because its bytes have been deleted."""
        self._refresh_memory()
        self.charge(client, -self._faded(size, charged_at))

    def charge(self, client: str, size: int) -> None:
        """Add `size` bytes to an address's usage, to be sent to Redis within a second.

        Nothing is counted if there is no address, or if Redis has no memory limit.
        """
        if not client or not self._memory.limit:
            return
        with self._lock:
            if not self._unsent:
                timer = threading.Timer(FLUSH_SECONDS, self.flush)
                timer.daemon = True
                timer.start()
            self._unsent[client] += size

    def flush(self) -> None:
        """Send all of this process's pending charges to Redis."""
        with self._lock:
            unsent, self._unsent = self._unsent, Counter()
        # If Redis fails, a second's charges are lost, and the heartbeat logs why.
        with suppress(StorageUnavailable):
            for client, size in unsent.items():
                self._add_usage(client, size)

    def _faded(self, size: int, since: int) -> int:
        """Return how much is left now of `size` bytes that were counted at the time `since`."""
        return round(size * math.exp(min(0, since - self._clock.now()) / self._fade_ms))

    def _change_reserved(self, client: str, size: int) -> bool:
        """Add to an address's reserved bytes and to everyone's, or return False for no room."""
        self._refresh_memory()
        used, limit = self._memory
        if not client or not limit or not size:
            return True
        max_for_all = int(SHORT_FRACTION * limit) - used
        max_for_one = max(MIN_RESERVED_BYTES, int(RESERVED_FRACTION * limit))
        names = [keys.reserved(), keys.reserved(client)]
        arguments = (self._clock.now(), size, self._fade_ms, max_for_all, max_for_one)
        with without_replicas():
            return bool(self._connection.run(_RESERVE, names, *arguments))

    def _flush_client(self, client: str) -> int:
        """Send one address's pending charges to Redis, and return its total usage in bytes."""
        with self._lock:
            size = self._unsent.pop(client, 0)
        return self._add_usage(client, size)

    def _add_usage(self, client: str, size: int) -> int:
        """Add `size` bytes to an address's usage in Redis, and return the new total."""
        key, now = keys.limit("weight", client), self._clock.now()
        with without_replicas():
            return int(self._connection.run(_ADD_USAGE, [key], now, size, self._fade_ms))

    def _refresh_memory(self) -> None:
        """Read Redis's memory usage if the last reading is stale, and warn if memory is short."""
        if (now := monotonic()) < self._next_check_at:
            return
        self._next_check_at = now + MEMORY_CHECK_SECONDS
        try:
            self._memory = fullest_node_usage(self._connection)
        except StorageUnavailable as error:
            if self._connection.is_total_outage(error):
                raise
        if self._memory.fraction_used >= SHORT_FRACTION and now >= self._next_warning_at:
            self._next_warning_at = now + WARN_INTERVAL_SECONDS
            facts = {"percent": round(100 * self._memory.fraction_used)}
            log.warning(
                "Redis's memory is short, so new games may be refused", extra={"facts": facts}
            )


class _AddressPayer:
    """The payer for one address and purpose.

    The quota is checked only once, so that a change of several writes is not refused halfway.
    """

    def __init__(self, quota: Quota, client: str, purpose: Purpose) -> None:
        self._quota = quota
        self._client = client
        self._purpose = purpose
        self._is_admitted = False
        self.is_exempt = purpose == "exempt"

    def admit(self) -> None:
        """Raise OverQuota if the address may not store more. Once admitted, it stays admitted."""
        if not self._is_admitted:
            self._quota.admit(self._client, self._purpose)
            self._is_admitted = True

    def charge(self, size: int) -> None:
        """Add `size` bytes to the address's usage."""
        self._quota.charge(self._client, size)


class _SubstitutePayer:
    """Charges one address for writes that another payer, if there is one, is admitted for."""

    def __init__(self, quota: Quota, client: str, admitted: Payer | None) -> None:
        self._quota = quota
        self._client = client
        self._admitted = admitted
        self.is_exempt = admitted is not None and admitted.is_exempt

    def admit(self) -> None:
        """Raise OverQuota if the other payer may not store more."""
        if self._admitted:
            self._admitted.admit()

    def charge(self, size: int) -> None:
        """Add `size` bytes to the address's usage."""
        self._quota.charge(self._client, size)
