"""The events that a game adds to those of the rules, and the entries of a game's log."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from quatro.rules.events import Event, TurnStarted

# Why a seat left its game.
Leaving: TypeAlias = Literal["left", "timeout", "away"]


class Joined(Event, type="joined"):
    """Someone took a seat."""

    seat: int
    name: str


class Left(Event, type="left"):
    """Someone left their seat, or was put out of it."""

    seat: int
    reason: Leaving


class TimedTurnStarted(TurnStarted):
    """A turn began, and must end by `deadline` if it has one.

    The rules have no clock, so the game logs this event in place of their `TurnStarted`.
    """

    deadline: int | None


class Declined(Event, type="declined"):
    """An invited player declined the invitation."""

    name: str


class RematchOffered(Event, type="rematch"):
    """A rematch was offered. `game` is the new game's id."""

    game: str


class RematchDeclined(Event, type="rematch_declined"):
    """A seat declined the rematch that was on offer, or called it off."""

    seat: int


class LogEntry(NamedTuple):
    """One version of a game: its number, when it was made, and its events."""

    version: int
    at: int
    events: Sequence[Event]
