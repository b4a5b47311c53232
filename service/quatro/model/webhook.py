"""A webhook: a URL that is sent a seat's turns, and the progress of those deliveries."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any

import orjson

from quatro.errors import TooNew

END_OF_GAME = "end"  # This takes the place of a turn's label once the game is over.

MAX_UNANSWERED_ATTEMPTS = 5  # A webhook that has never answered is given up after this many.
FIRST_PAUSE_MS = 1000
MAX_PAUSE_MS = 3_600_000
MAX_RETRYING_MS = 86_400_000  # One turn's delivery is given up after this long.
LAST_TRY_MS = 2000  # A Retry-After that would outlast the turn ends this long before the deadline.


@dataclass(frozen=True, kw_only=True, repr=False)
class Webhook:
    """A URL that is sent a seat's turns, with the state of its deliveries. The fields are stored.

    A seat that uses its player's webhook holds only a link: a Webhook with that one's id and no
    URL. The URL is read from the account for each delivery, so no seat can call an old one.
    """

    id: str  # Each webhook that is set gets a new id.
    url: str = ""
    secret: str | None = None
    client: str = ""  # The address that set the webhook.
    proof: str = ""  # The hash of the token that set the webhook, which ends with that token.
    set_at: int = 0
    has_answered: bool = False
    given_up: bool = False  # It is sent nothing more, and is kept so that its owner can see why.
    failures: int = 0  # How many deliveries in a row have failed.
    last_error: str | None = None

    # Only a player's webhook uses these two.
    accept_challenges: int = 0
    answered_wrongly: bool = (
        False  # `last_error` is about an answer, and not about the lack of one.
    )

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

    @staticmethod
    def from_account(stored_json: str) -> Webhook | None:
        """Parse the webhook that a player's account stores, or return None for an empty text."""
        return Webhook.from_stored(orjson.loads(stored_json), "player") if stored_json else None

    def to_stored(self) -> dict[str, Any]:
        """Return the fields to store, leaving out those that are empty."""
        return {name: value for name, value in vars(self).items() if value}

    @property
    def is_link(self) -> bool:
        """Return True if this is a seat's link to its player's webhook."""
        return not self.url

    def link_for_seat(self) -> Webhook | None:
        """Return a seat's link to this webhook of a player's, or None if it is given up."""
        return None if self.given_up else Webhook(id=self.id, set_at=self.set_at)

    def as_link(self) -> Webhook:
        """Return a seat's copy of its player's webhook as a link, with its progress kept."""
        return replace(self, url="", secret=None, client="", proof="")

    def after_answer(self, error: str | None) -> Webhook:
        """Return the webhook after a 2xx answer. `error` is what was wrong with it, if anything."""
        failures = self.failures + 1 if error else 0
        return replace(self, has_answered=True, failures=failures, last_error=error)

    def after_answer_in_any_game(self, error: str | None) -> Webhook:
        """Return a player's webhook after a 2xx answer in one of their games.

        A wrong answer stays on show until the next error, because it may lose its game, and be
        followed by good answers, before anyone looks.
        """
        shown = error or (self.last_error if self.answered_wrongly else None)
        return replace(self.after_answer(error), last_error=shown, answered_wrongly=bool(shown))

    def after_failure(self, error: str) -> Webhook:
        """Return the webhook after a delivery that got no 2xx answer."""
        return replace(self, failures=self.failures + 1, last_error=error, answered_wrongly=False)

    def as_given_up(self) -> Webhook:
        """Return the webhook switched off, and without its secret."""
        return replace(self, given_up=True, secret=None)

    def with_turn_done(self, turn: str, seen: int) -> Webhook | None:
        """Return the webhook with `turn` marked as done, and events delivered up to `seen`.

        Return None after the game's end, so that the URL and the secret are erased.
        """
        if turn == END_OF_GAME:
            return None
        return replace(self, told=turn, seen=seen, failing="", failing_since=0, retry_at=0)

    def with_retry_scheduled(
        self, turn: str, now: int, *, retry_after_ms: int = 0, deadline: int | None = None
    ) -> Webhook | None:
        """Return the webhook with the time set for the next attempt to deliver `turn`.

        Each pause is as long as all those before it, so the pauses double, up to an hour. The
        receiver's `retry_after_ms` replaces a shorter pause, but leaves it one last try before the
        turn's `deadline`. After a day the turn is given up, as by `with_turn_done`.
        """
        since = self.failing_since if self.failing == turn else now
        if now - since >= MAX_RETRYING_MS:
            return self.with_turn_done(turn, self.seen)
        pause = min(FIRST_PAUSE_MS + now - since, MAX_PAUSE_MS)
        retry_at = now + max(pause, min(retry_after_ms, MAX_RETRYING_MS))
        if retry_after_ms and deadline and deadline - LAST_TRY_MS >= now + FIRST_PAUSE_MS:
            retry_at = min(retry_at, deadline - LAST_TRY_MS)
        return replace(self, failing=turn, failing_since=since, retry_at=retry_at)


_FIELD_NAMES = {field.name for field in fields(Webhook)}
