"""What happens in a round and in a game, secrets included."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from inspect import get_annotations
from operator import itemgetter
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias, dataclass_transform

from quatro.rules.board import Line
from quatro.rules.tiles import Tile

Reason: TypeAlias = Literal["line", "score", "draw", "forfeit", "abandoned"]


class Result(NamedTuple):
    winners: list[int]
    reason: Reason


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Event(tuple[Any, ...]):
    """A tuple of the event's type and then its fields, which is also how it is stored.

    A subclass declares its fields as a dataclass would. They can only be given by name, because
    most are whole numbers that no type checker could tell apart by position.
    """

    __slots__ = ()

    type: ClassVar[str]
    fields: ClassVar[tuple[str, ...]] = ()
    _in_order: ClassVar[itemgetter[tuple[Any, ...]]]

    def __init_subclass__(cls, type: str = "") -> None:
        cls.type = type or getattr(cls, "type", "")
        cls.fields = tuple(dict.fromkeys([*cls.fields, *get_annotations(cls)]))
        cls._in_order = itemgetter("type", *cls.fields)
        for index, name in enumerate(cls.fields, 1):
            setattr(cls, name, property(itemgetter(index)))

    def __new__(cls, **values: Any) -> Self:
        values["type"] = cls.type
        return tuple.__new__(cls, cls._in_order(values) if cls.fields else [cls.type])

    def __reduce__(self) -> tuple[Any, ...]:
        return self.restore, (tuple(self),)

    @classmethod
    def restore(cls, stored: Iterable[Any]) -> Self:
        """From the type and the fields in order. Any further ones are a later release's."""
        event = tuple.__new__(cls, stored)
        if len(event) <= len(cls.fields):
            raise ValueError(f"A {cls.type} event has {len(cls.fields)} fields")
        return event


class RoundStarted(Event, type="round_started"):
    number: int
    board: list[list[Tile]]


class TurnStarted(Event, type="turn_started"):
    seat: int


class Placed(Event, type="placed"):
    seat: int
    tile: Tile
    column: int
    row: int
    pushed_out: Tile | None


class Swapped(Event, type="swapped"):
    seat: int
    columns: list[int]


class HandChanged(Event):
    """Only this seat may learn the tiles. Anyone else gets None for each."""

    seat: int
    tiles: Sequence[Tile | None]


class Drew(HandChanged, type="drew"):
    pass


class Exchanged(HandChanged, type="exchanged"):
    pass


class Taken(HandChanged, type="taken"):
    pass


class Counted(Event, type="counted"):
    """A hand is laid face up for the round's winner to score. Its round is over."""

    seat: int
    tiles: list[Tile]
    points: int


class RoundEnded(Event, type="round_ended"):
    winner: int | None
    points: int
    line: Line | None
    board: list[list[Tile]]


class Finished(Event, type="finished"):
    result: Result
