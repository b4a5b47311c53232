"""A player who keeps dropping out of other players' rated games must wait before the next one."""

from collections.abc import Sequence
from itertools import islice

from quatro.errors import Code, Refusal
from quatro.store import records
from quatro.store.ladder import LadderStore
from quatro.store.records import Record, RecordStore

FIRST_WAIT_SECONDS = 60
MAX_WAIT_SECONDS = 3600
MAX_RECORDS_READ = 50


class NoShowPolicy:
    """Decides whether a seeker must wait because of their own no-shows, or their address's."""

    def __init__(self, ladder: LadderStore, history: RecordStore, *, by_address: bool) -> None:
        self._ladder = ladder
        self._history = history
        self._by_address = by_address

    def refusal_for(self, name: str, client: str, now: int) -> Refusal | None:
        """Return the Refusal for a seeker who must wait, or None if they may meet others now."""
        own, at_address = self._ladder.recent_no_shows(name, client, now)
        limit, who, seconds = "no_shows", "You have", seconds_to_wait(own, now)
        address_seconds = seconds_to_wait(at_address, now) if self._by_address else 0
        # The address's wait also applies to a name with no good record, which may be the same
        # person again.
        if address_seconds > seconds and (own or not self._has_stayed(name, at_address)):
            limit, who = "no_shows_at_address", "Players at your address have"
            seconds = address_seconds
        if not seconds:
            return None
        detail = (
            f"{who} dropped out at the start of several rated games; "
            f"try again in {seconds} s, or send `bot_after` for two seats to play a bot now"
        )
        return Refusal(Code.RATE_LIMITED, detail, params={"limit": limit}, retry_after=seconds)

    def _has_stayed(self, name: str, no_shows: Sequence[int]) -> bool:
        """Return True if the player stayed to the end of a rated game by the last no-show's time.

        `no_shows` holds the no-shows' times, oldest first. A game that one of those aborted counts
        too. Only the player's most recent Records are checked.
        """

        def stayed(record: Record) -> bool:
            was_stood_up = record.outcome == "aborted" and record.finished_at in no_shows
            return was_stood_up or record.outcome == "win" or record.reason in ("line", "draw")

        stored = self._history.newest_first(
            name,
            include_private=False,
            before=f"{no_shows[-1] + 1:013}",
            first_batch_size=MAX_RECORDS_READ,
        )
        found = map(records.load, islice(stored, MAX_RECORDS_READ))
        return any(record and record.rated and stayed(record) for record in found)


def seconds_to_wait(no_shows: Sequence[int], now: int) -> int:
    """Return how many more seconds a seeker must wait, given their no-shows' times, oldest first.

    The first no-show is free. The second costs FIRST_WAIT_SECONDS, and each later one doubles the
    wait.
    """
    if len(no_shows) < 2:
        return 0
    wait = min(FIRST_WAIT_SECONDS << (len(no_shows) - 2), MAX_WAIT_SECONDS)
    return max(0, wait - (now - no_shows[-1]) // 1000)
