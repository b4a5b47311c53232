"""A webhook: a URL that is sent a seat's turns, and the progress of those deliveries."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any

from quatro.errors import TooNew

END_OF_GAME = "end"  # This takes the place of a turn's label once the game is over.

MAX_UNANSWERED_ATTEMPTS = 5  # A webhook that has never answered is dropped after this many.
FIRST_PAUSE_MS = 1000
MAX_PAUSE_MS = 3_600_000
MAX_RETRYING_MS = 86_400_000  # One turn's delivery is given up after this long.


@dataclass(frozen=True, kw_only=True, repr=False)
class Webhook:
    """A URL that is sent a seat's turns, with the state of its deliveries.

    A registered player's webhook is copied to each seat that they take. The field names are stored.
    """

    id: str  # Each webhook that is set gets a new id.
    url: str
    secret: str | None = None
    client: str = ""  # The address that set the webhook.
    proof: str = ""  # The hash of the token that set the webhook, which ends with that token.
    has_answered: bool = False
    failures: int = 0  # How many deliveries in a row have failed.
    last_error: str | None = None

    # Only a seat's webhook uses the fields below.
    seen: int = 0  # The receiver has the events up to this version.
    told: str = ""  # The label of the last turn that needs no more deliveries.
    failing: str = ""  # The label of the turn whose delivery is being retried.
    failing_since: int = 0  # When that delivery first failed.
    retry_at: int = 0  # When it will next be tried.

    @staticmethod
    def from_stored(stored: dict[str, Any], record: str) -> Webhook:
        """Build a webhook from its stored fields. Raise TooNew if one of them is unknown.

        `record` names what holds the webhook, such as "game", for that error.
        """
        if stored.keys() - _FIELD_NAMES:
            raise TooNew(record)
        return Webhook(**stored)

    def to_stored(self) -> dict[str, Any]:
        """Return the fields to store, leaving out those that are empty."""
        return {name: value for name, value in vars(self).items() if value}

    def copy_for_seat(self) -> Webhook:
        """Return a copy of a player's webhook for a new seat, with its failures cleared."""
        return replace(self, failures=0, last_error=None)

    def after_answer(self, error: str | None) -> Webhook:
        """Return the webhook after its receiver has answered, which resets its failures.

        `error` is what was wrong with the answer, if anything.
        """
        return replace(self, has_answered=True, failures=0, last_error=error)

    def after_failure(self, error: str) -> Webhook | None:
        """Return the webhook with one more failure counted, or None if it is to be dropped.

        A webhook that keeps failing and has never answered is dropped, because its URL may be a
        stranger's.
        """
        if not self.has_answered and self.failures + 1 >= MAX_UNANSWERED_ATTEMPTS:
            return None
        return replace(self, failures=self.failures + 1, last_error=error)

    def with_turn_done(self, turn: str, seen: int) -> Webhook | None:
        """Return the webhook with `turn` marked as done, and events delivered up to `seen`.

        Return None after the game's end, so that the URL and the secret are erased.
        """
        if turn == END_OF_GAME:
            return None
        return replace(self, told=turn, seen=seen, failing="", failing_since=0, retry_at=0)

    def with_retry_scheduled(self, turn: str, now: int) -> Webhook | None:
        """Return the webhook with the time set for the next attempt to deliver `turn`.

        Each pause is as long as all those before it, so the pauses double, up to an hour. After a
        day the turn is given up, as by `with_turn_done`, which may return None.
        """
        since = self.failing_since if self.failing == turn else now
        if now - since >= MAX_RETRYING_MS:
            return self.with_turn_done(turn, self.seen)
        pause = min(FIRST_PAUSE_MS + now - since, MAX_PAUSE_MS)
        return replace(self, failing=turn, failing_since=since, retry_at=now + pause)


_FIELD_NAMES = {field.name for field in fields(Webhook)}
