"""A URL that is told of a seat's turns, and how far it has been told."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any

from quatro.errors import TooNew

END_OF_GAME = "end"  # in place of a turn's name

MOST_UNANSWERED = 5  # tries, for a webhook that has never answered
FIRST_PAUSE, LONGEST_PAUSE, LONGEST_TRYING = 1000, 3_600_000, 86_400_000


@dataclass(frozen=True, kw_only=True, repr=False)
class Webhook:
    """A player's is copied to each seat that they take."""

    id: str  # new each time that one is set
    url: str
    secret: str | None = None
    client: str = ""  # the address that set it
    proof: str = ""  # the hash of the token that set it, with which it ends
    has_answered: bool = False
    failures: int = 0  # in a row
    last_error: str | None = None

    # These are only a seat's.
    seen: int = 0  # the version up to which it has the events
    told: str = ""  # the last turn that needs no more deliveries
    failing: str = ""  # the turn that is being tried again, since when, and when next
    failing_since: int = 0
    retry_at: int = 0

    @staticmethod
    def from_stored(stored: dict[str, Any], record: str) -> Webhook:
        if stored.keys() - _FIELD_NAMES:
            raise TooNew(record)
        return Webhook(**stored)

    def to_stored(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}

    def copy_for_seat(self) -> Webhook:
        return replace(self, failures=0, last_error=None)

    def after_answer(self, error: str | None) -> Webhook:
        """`error` is what was wrong with the answer."""
        return replace(self, has_answered=True, failures=0, last_error=error)

    def after_failure(self, error: str) -> Webhook | None:
        """None if it is dropped, since it may be a stranger's URL."""
        if not self.has_answered and self.failures + 1 >= MOST_UNANSWERED:
            return None
        return replace(self, failures=self.failures + 1, last_error=error)

    def with_turn_done(self, turn: str, seen: int) -> Webhook | None:
        """None after the game's end, so that its URL and its secret are erased."""
        if turn == END_OF_GAME:
            return None
        return replace(self, told=turn, seen=seen, failing="", failing_since=0, retry_at=0)

    def with_retry_scheduled(self, turn: str, now: int) -> Webhook | None:
        """Each pause is as long as all those before it, so they double."""
        since = self.failing_since if self.failing == turn else now
        if now - since >= LONGEST_TRYING:
            return self.with_turn_done(turn, self.seen)
        pause = min(FIRST_PAUSE + now - since, LONGEST_PAUSE)
        return replace(self, failing=turn, failing_since=since, retry_at=now + pause)


_FIELD_NAMES = {field.name for field in fields(Webhook)}
