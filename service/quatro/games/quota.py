"""As Redis's memory runs short, who may still add to it.

The heaviest addresses are refused first. The last part is kept for running games, which no one is
refused. Nothing is dropped to make room.
"""

import logging
from time import monotonic

from quatro.games.jobs import DAY
from quatro.players import limits
from quatro.players.credentials import digest
from quatro.settings import Settings
from quatro.store.clock import Clock
from quatro.store.connection import Connection, Unavailable
from quatro.store.limits import weigh
from quatro.store.memory import Memory, fullest

# What each may come to, in bytes.
ROUND_BYTES, NAME_BYTES, SEAT_BYTES = 10_000, 1000, 500
NEWCOMER_BYTES = 20 * ROUND_BYTES

# Shares of the limit.
SHORT, VERY_SHORT, FULL = 0.75, 0.85, 0.92
HEAVY = 0.05  # what one address may have added when memory first runs short

FRESH_SECONDS = 0.1
RETRY_SECONDS = 10
WARN_SECONDS = 30

log = logging.getLogger(__name__)


class NoRoom(Unavailable):
    def __init__(self, for_whom: str) -> None:
        super().__init__("MemoryIsShort", f"is full for new games, seats and names{for_whom}")
        self.retry_after = RETRY_SECONDS


def allowance(memory: Memory) -> float:
    """The most that an address may have added so far, and still add more."""
    if memory.share < SHORT:
        return float("inf")
    if memory.share >= FULL:
        return -1
    left = max(0.0, VERY_SHORT - memory.share) / (VERY_SHORT - SHORT)
    return max(NEWCOMER_BYTES, left * HEAVY * memory.limit)


class Quota:
    def __init__(self, connection: Connection, clock: Clock, settings: Settings) -> None:
        self._connection = connection
        self._clock = clock
        self._settings = settings
        # An address's weight fades as its games expire.
        self._fades_in = max(1, int((settings.keep_days or 365) * DAY))
        self._memory, self._ask_at = Memory(used=0, limit=0), 0.0
        self._warn_at = 0.0

    def take_for_game(self, client: str, rounds: int) -> None:
        self._take(client, rounds * ROUND_BYTES)

    def take_for_name(self, client: str) -> None:
        self._take(client, NAME_BYTES)

    def take_for_seat(self, client: str, game_id: str) -> None:
        # Each join and leave lengthens the log. A game's total would let one address shut it.
        in_game = client + digest(game_id, size=6)
        limits.spend(self._connection, self._settings, "rejoin", in_game, self._clock.now())
        self._take(client, SEAT_BYTES)

    def _take(self, client: str, size: int) -> None:
        if monotonic() >= self._ask_at:
            self._ask_at = monotonic() + FRESH_SECONDS
            try:
                self._memory = fullest(self._connection)
            except Unavailable as error:
                if self._connection.is_all_silent(error):
                    raise
        if not self._memory.limit:
            return
        most = allowance(self._memory)
        if self._memory.share >= SHORT and monotonic() >= self._warn_at:
            self._warn_at = monotonic() + WARN_SECONDS
            facts = {"percent": round(100 * self._memory.share)}
            log.warning(
                "Redis's memory is short, so new games may be refused", extra={"facts": facts}
            )
        if most < 0:
            raise NoRoom("")
        now = self._clock.now()
        if not weigh(
            self._connection,
            client,
            now=now,
            more=size,
            most=int(min(most, 2**53)),
            fades_in=self._fades_in,
        ):
            raise NoRoom(" from an address that has added as many as yours")
