"""Defines the Context that a bot is given, and the one interface behind every kind of bot."""

import asyncio
import inspect
import secrets
import threading
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from quatro_sdk.client import AnyMove
from quatro_sdk.models import Event, Game


@dataclass(kw_only=True, repr=False)
class Context:
    """What a bot knows beyond the Game, kept for the length of one seat's game.

    A `choose` function gets it by having a second required parameter.
    """

    events: list[Event] = field(default_factory=list)
    """All of this game's events so far, as your seat saw them."""
    seconds: float | None = None
    """The time that was left for this move when `choose` was called, or None with no limit."""
    memory: dict[Any, Any] = field(default_factory=dict)
    """A dict in which your bot can keep anything from move to move."""
    seed: int = field(default_factory=lambda: secrets.randbits(31))
    """A seed for your own random choices. In the arena, the same game always has the same seed."""

    def catch_up(self, events: Sequence[Event]) -> None:
        """Add new events to `events`.

        Events that begin at version 1 again, as after a failover, replace all the earlier ones.
        """
        if events and getattr(events[0], "version", None) == 1:
            self.events = []
        self.events += events


Choice: TypeAlias = AnyMove | Awaitable[AnyMove]
Chooser: TypeAlias = Callable[[Game], AnyMove]
AnyChooser: TypeAlias = Callable[[Game], Choice] | Callable[[Game, Context], Choice]


class Resignation(Exception):
    """A Strategy raises this to give up the current game, and no other."""


class Strategy(ABC):
    """Chooses the moves for a bot's seats, with a function or, under `quatro bot`, with processes.

    `wants_events` says whether `Context.events` must be kept up to date.
    """

    wants_events: bool

    @abstractmethod
    def choose(self, game: Game, context: Context) -> AnyMove:
        """Return the move to play in this game, or raise Resignation to give the game up."""

    def end_game(self, game: Game, context: Context) -> None:  # noqa: B027 - an optional hook
        """Release whatever was kept for a game, because no more moves will be asked for in it."""


class FunctionStrategy(Strategy):
    """A Strategy that calls a user's `choose` function, which may be sync or async."""

    def __init__(self, function: Callable[..., Choice]) -> None:
        self._function = function
        self.wants_events = _takes_context(function)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._loop_lock = threading.Lock()

    def choose(self, game: Game, context: Context) -> AnyMove:
        """Call the function, with the Context if it takes one, and return or await its move."""
        choice = self._function(game, context) if self.wants_events else self._function(game)
        if not inspect.isawaitable(choice):
            return choice
        # Every call uses the same loop, because a bot's connections and locks belong to one.
        with self._loop_lock:
            self._loop = self._loop or asyncio.new_event_loop()
            return self._loop.run_until_complete(choice)

    def __del__(self) -> None:
        if self._loop:
            self._loop.close()


def as_strategy(choose: AnyChooser | Strategy) -> Strategy:
    """Wrap a `choose` function in a Strategy, or return a Strategy as it is."""
    return choose if isinstance(choose, Strategy) else FunctionStrategy(choose)


def _takes_context(function: Callable[..., Any]) -> bool:
    """Return True if the function requires a second positional argument, which is the Context."""
    try:
        # A decorator may supply a parameter itself, so its own signature counts if it has one.
        parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
        if any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters):
            parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return False
    positional = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    return sum(each.default is each.empty for each in positional) >= 2
