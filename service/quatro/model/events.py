"""The events that a game adds to those of the rules, and a game's log."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from quatro.rules.events import Event, TurnStarted

Leaving: TypeAlias = Literal["left", "timeout", "away"]


class Joined(Event, type="joined"):
    seat: int
    name: str


class Left(Event, type="left"):
    seat: int
    reason: Leaving


class TimedTurnStarted(TurnStarted):
    """The rules know no clock, so the game logs this in place of theirs."""

    deadline: int | None


class Declined(Event, type="declined"):
    name: str


class RematchOffered(Event, type="rematch"):
    game: str


class RematchDeclined(Event, type="rematch_declined"):
    seat: int


class LogEntry(NamedTuple):
    """One version of a game."""

    version: int
    at: int
    events: Sequence[Event]
