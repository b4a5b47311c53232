"""What a bot is given, and the ways in which it can be written."""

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
    """A `choose` with a second required parameter gets this. It lasts for one seat's game."""

    events: list[Event] = field(default_factory=list)
    """All of this game's events so far, as your seat saw them."""
    seconds: float | None = None
    """The time that was left for this move when `choose` was called, or None with no limit."""
    memory: dict[Any, Any] = field(default_factory=dict)
    """Yours, to keep things in from move to move."""
    seed: int = field(default_factory=lambda: secrets.randbits(31))
    """For your own chance. In the arena, the same game always has the same one."""

    def catch_up(self, events: Sequence[Event]) -> None:
        """Events that begin at version 1 again, as after a failover, replace those before."""
        if events and getattr(events[0], "version", None) == 1:
            self.events = []
        self.events += events


Choice: TypeAlias = AnyMove | Awaitable[AnyMove]
Chooser: TypeAlias = Callable[[Game], AnyMove]
AnyChooser: TypeAlias = Callable[[Game], Choice] | Callable[[Game, Context], Choice]


class Resignation(Exception):
    """A Strategy gives up this game, and no other."""


class Strategy(ABC):
    """What plays the seats: a function, or under `quatro bot` some processes."""

    wants_events: bool

    @abstractmethod
    def choose(self, game: Game, context: Context) -> AnyMove: ...

    def end_game(self, game: Game, context: Context) -> None:  # noqa: B027 - most need nothing
        """No more moves will be asked for with this Context."""


class Function(Strategy):
    def __init__(self, function: Callable[..., Choice]) -> None:
        self._function = function
        self.wants_events = _takes_context(function)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._loop_is_free = threading.Lock()

    def choose(self, game: Game, context: Context) -> AnyMove:
        choice = self._function(game, context) if self.wants_events else self._function(game)
        if not inspect.isawaitable(choice):
            return choice
        # Always the same loop, because a bot's connections and locks belong to one.
        with self._loop_is_free:
            self._loop = self._loop or asyncio.new_event_loop()
            return self._loop.run_until_complete(choice)

    def __del__(self) -> None:
        if self._loop:
            self._loop.close()


def strategy_of(choose: AnyChooser | Strategy) -> Strategy:
    return choose if isinstance(choose, Strategy) else Function(choose)


def _takes_context(function: Callable[..., Any]) -> bool:
    try:
        # A decorator may supply a parameter itself, so its own signature counts if it has one.
        parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
        if any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters):
            parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return False
    positional = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    return sum(each.default is each.empty for each in positional) >= 2
